/* SPDX-License-Identifier: MIT */
/*
 * Ways into a pool that bring a lock with them: the default calls, and the
 * heaps. The ports include this, so nothing here depends on TLSF_ALIGN.
 */
#ifndef TLSF_ENTRANCE_H
#define TLSF_ENTRANCE_H

#include "../core/compiler.h"
#include "recording.h"

struct pool;

struct pool_lock {
	unsigned long (*take)(void *context);
	void (*release)(void *context, unsigned long state);
	void *context;
};

struct entrance {
	struct pool_lock lock; /* For a pool that has none of its own. */
	bool marks_owner;      /* Its blocks end in the handle of their pool. */
};

/*
 * The core alone, under the caller's lock. NULL, counted as a failure, if no
 * block fits or if the pool needs its ops. The first gives the alignment of any
 * block, and the second at least that of max_align_t.
 */
void *tlsf_try_alloc(size_t size, struct pool *pool);
void *tlsf_try_alloc_max_aligned(size_t size, struct pool *pool);
void *tlsf_try_alloc_aligned(size_t size, struct pool *pool, size_t align);

#endif
