/* SPDX-License-Identifier: MIT */
/*
 * A queue of things to free later. Any thread pushes without a lock; only the
 * holder of the pool pops. With one popper a node cannot leave and return
 * between the popper's load and its swap, so no generation count is needed.
 */
#ifndef TLSF_DEFERRED_H
#define TLSF_DEFERRED_H

#include "../tlsf/interrupts.h"
#include "block.h"

/* Stores @desired in the pointer at @place if that is @expected, atomically. */
#if TLSF_HAS_INTERRUPT_LOCK && __GCC_ATOMIC_POINTER_LOCK_FREE < 2
/* Cortex-M0, and RISC-V without the A extension, have no such instruction. */
static inline bool pointer_swap(void *place, const void *expected,
				const void *desired)
{
	const void *volatile *pointer = place;
	unsigned long state = tlsf_interrupts_lock(NULL);
	bool same = *pointer == expected;

	if (same)
		*pointer = desired;
	tlsf_interrupts_unlock(NULL, state);
	return same;
}
#else
static inline bool pointer_swap(void *place, const void *expected,
				const void *desired)
{
	return __atomic_compare_exchange_n((const void **)place, &expected,
					   desired, false, __ATOMIC_ACQ_REL,
					   __ATOMIC_RELAXED);
}
#endif

static inline bool deferred_pending(struct block *const *queue)
{
	return __atomic_load_n(queue, __ATOMIC_RELAXED);
}

/* Uses only the first word of @node. */
static inline void deferred_push(struct block **queue, struct block *node)
{
	struct block *first;

	do {
		first = __atomic_load_n(queue, __ATOMIC_RELAXED);
		node->next = first;
	} while (!pointer_swap(queue, first, node));
}

/* Constant time: NULL if the queue is empty, or if a push got in between. */
static inline struct block *deferred_pop(struct block **queue)
{
	struct block *first = __atomic_load_n(queue, __ATOMIC_ACQUIRE);

	return first && pointer_swap(queue, first, first->next) ? first : NULL;
}

#endif
