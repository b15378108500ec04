/* SPDX-License-Identifier: MIT */
/*
 * A queue of things to free later. Any thread pushes without a lock; only the
 * holder of the pool pops. With one popper a node cannot leave and return
 * between the popper's load and its swap, so no generation count is needed.
 */
#ifndef TLSF_DEFERRED_H
#define TLSF_DEFERRED_H

#include "block.h"

static inline bool deferred_pending(struct block *const *queue)
{
	return __atomic_load_n(queue, __ATOMIC_RELAXED);
}

/* Uses only the first word of @node. */
static inline void deferred_push(struct block **queue, struct block *node)
{
	struct block *first = __atomic_load_n(queue, __ATOMIC_RELAXED);

	do {
		node->next = first;
	} while (!__atomic_compare_exchange_n(
		queue, &first, node, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

/* Constant time: NULL if the queue is empty, or if a push got in between. */
static inline struct block *deferred_pop(struct block **queue)
{
	struct block *first = __atomic_load_n(queue, __ATOMIC_ACQUIRE);

	if (first &&
	    __atomic_compare_exchange_n(queue, &first, first->next, false,
					__ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		return first;
	return NULL;
}

#endif
