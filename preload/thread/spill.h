/* SPDX-License-Identifier: MIT */
/*
 * Freeing where the bin has no room.
 *
 * A cached block pins its slab or area. So a cache ebbs while its thread frees
 * much more than it allocates: each slow call spills from one more bin, and a
 * bin whose blocks lay scattered closes.
 */
#ifndef PRELOAD_SPILL_H
#define PRELOAD_SPILL_H

#include "cache.h"

/* An ebb starts when the surplus is this much over twice the grant. */
#define EBB_MARGIN (64 * KIB)

static inline bool cache_is_ebbing(const struct cache *cache)
{
	return cache->surplus > 2 * cache->granted + EBB_MARGIN;
}

/* Counts double, so that an ebb ends when calls come out even. */
static inline void cache_note_refilled(struct cache *cache, size_t bytes)
{
	cache->surplus =
		excess(cache->surplus, 2 * min_size(bytes, MEDIUM_MAX));
}

/* Spills a batch from a bin that is not empty, and returns its bytes. */
size_t bin_spill(struct cache *cache, size_t index);

/* These free a live block, to the cache if room can be made. */
void spill_object(struct object *object, struct cache *cache, size_t bin);
void spill_block(struct object *object, struct cache *cache, uint64_t tag);
void spill_any(void *ptr, struct cache *cache, const struct found *found);

/* Frees the twin of a block in a thread's own pool, if it has one. */
void spill_twin(void *ptr, struct cache *cache);

void cache_empty(struct cache *cache);

#endif
