/* SPDX-License-Identifier: MIT */
/* Makes one call of a script on libtlsf, here or in target/player.c. */
#ifndef TRACE_PLAY_H
#define TRACE_PLAY_H

#include <tlsf.h>

#include "script.h"

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* Masmano's interface has the first group. */
struct libtlsf_calls {
	typeof(&init_memory_pool) init;
	typeof(&add_new_area) add_area;
	typeof(&malloc_ex) malloc;
	typeof(&calloc_ex) calloc;
	typeof(&realloc_ex) realloc;
	typeof(&free_ex) free;

	typeof(&memalign_ex) memalign;
	typeof(&realloc_aligned_ex) realloc_aligned;
	typeof(&tlsf_pool_free_deferred) free_deferred;
	typeof(&tlsf_pool_reclaim) reclaim;
	typeof(&tlsf_malloc) default_malloc;
	typeof(&tlsf_calloc) default_calloc;
	typeof(&tlsf_realloc) default_realloc;
	typeof(&tlsf_free) default_free;
	typeof(&tlsf_pool_set_default) set_default;
	typeof(&tlsf_pool_set_failure_hook) set_failure_hook;
	typeof(&tlsf_pool_stats) stats;
	typeof(&tlsf_pool_largest) largest;
	typeof(&tlsf_pool_create) create;
	typeof(&destroy_memory_pool) destroy;
	typeof(&tlsf_pool_set_checked) set_checked;
	typeof(&tlsf_pool_init_empty) init_empty; /* Release 0.1.0 has none. */
};

/* What <tlsf/conte/tlsf.h> has for tlsf_size(), and puts before an area. */
static inline size_t conte_control(unsigned int bits)
{
	return bits == 64 ? 6528 : 768;
}

static inline size_t conte_label(unsigned int bits)
{
	return 2 * bits / 8;
}

/*
 * Makes the default pool in @size bytes. Unless @control is 0, that many are an
 * empty pool, and the rest its area, as tlsf_create_with_pool() has them.
 */
static inline bool make_pool(const struct libtlsf_calls *own, char *pool,
			     size_t size, size_t control, bool checked)
{
	size_t area = control + conte_label(8 * sizeof(size_t));

	if (control && own->init_empty) {
		if (size < area || own->init_empty(pool, control) ||
		    own->add_area(pool + area, size - area, pool) == (size_t)-1)
			return false;
		own->set_default(pool);
	} else if (own->init(size, pool) == (size_t)-1) {
		return false;
	}
	return !checked || !own->set_checked(pool);
}

/* How a pool stood after a call. */
struct placement {
	uint64_t offset;  /* Of the call's block, from the pool's start. */
	uint64_t largest; /* The largest request that it could then serve. */
};

static inline struct placement placement_of(const struct libtlsf_calls *own,
					    void *pool, const void *block)
{
	return (struct placement){ (uintptr_t)block - (uintptr_t)pool,
				   own->largest(pool) };
}

/* Raises *@peak to the most that was not free in a pool of @size bytes. */
static inline void raise_peak(const struct libtlsf_calls *own, void *pool,
			      size_t size, uint64_t *peak)
{
	struct tlsf_stats stats;

	own->stats(pool, &stats);
	if (size - stats.capacity + stats.peak > *peak)
		*peak = size - stats.capacity + stats.peak;
}

static inline void ignore_failure(size_t size, void *context)
{
	(void)size;
	(void)context;
}

/* Any call but RECORD_POOL. Returns false if it failed. */
static ALWAYS_INLINE bool play_libtlsf(const struct libtlsf_calls *own,
				       void *pool, const struct call *call,
				       void **slot)
{
	size_t size = call->size;

	switch (call->kind) {
	case RECORD_MALLOC:
		return (*slot = own->malloc(size, pool));
	case RECORD_FREE:
		own->free(*slot, pool);
		return true;
	case RECORD_REALLOC:
		return (*slot = own->realloc(*slot, size, pool));
	case RECORD_CALLOC:
		return (*slot = own->calloc(1, size, pool));
	case RECORD_MEMALIGN:
		return (*slot = own->memalign((size_t)1 << call->shift, size,
					      pool));
	case RECORD_DEFAULT_MALLOC:
		return (*slot = own->default_malloc(size));
	case RECORD_DEFAULT_FREE:
		own->default_free(*slot);
		return true;
	case RECORD_DEFAULT_CALLOC:
		return (*slot = own->default_calloc(1, size));
	case RECORD_DEFAULT_REALLOC:
		return (*slot = own->default_realloc(*slot, size));
	case RECORD_REALLOC_ALIGNED:
		*slot = own->realloc_aligned(*slot, (size_t)1 << call->shift,
					     size, pool);
		return *slot;
	case RECORD_FREE_DEFERRED:
		own->free_deferred(pool, *slot);
		return true;
	case RECORD_RECLAIM:
		own->reclaim(pool, size);
		return true;
	default:
		return !own->set_failure_hook(pool, ignore_failure, NULL);
	}
}

#endif
