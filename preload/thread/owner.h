/* SPDX-License-Identifier: MIT */
/*
 * An owner is a thread that has a pool of its own. Its record is never
 * unmapped, since other threads read the outbox, but passes to a later owner.
 */
#ifndef PRELOAD_OWNER_H
#define PRELOAD_OWNER_H

#include "outbox.h"

struct owner {
	struct own_pool *pool;	    /* NULL while the record is vacant. */
	struct object *unsent;	    /* Lost a race for another pool's inbox. */
	struct thread_stats *stats; /* NULL without TLSF_STATS. */

	/*
	 * Asking libc for these would take the owner's calls out of the proof.
	 */
	int *errno_place;
	size_t page_size;

	struct owner *older; /* In the list of all, which only grows. */
	struct outbox outbox;
};

/* Another thread may replace the pool at any time, so a call asks only once. */
static inline struct own_pool *owner_pool(const struct owner *owner)
{
	return __atomic_load_n(&owner->pool, __ATOMIC_ACQUIRE);
}

#endif
