// SPDX-License-Identifier: MIT
/*
 * Returns blocks from a thread's cache, or past it, to their slabs and areas.
 */
#include "spill.h"

#include "../blocks/sweep.h"

/* One spill goes to no more slabs or areas than this, to keep it short. */
#define PLACES_MOST 2

/* A closed bin opens again after so many frees into one slab after another. */
#define TRAIL_LEAST 64

size_t bin_spill(struct cache *cache, size_t index)
{
	struct bin *bin = &cache->bins[index];
	struct batch rest = { bin->first, bin_batch(bin, index) };
	size_t count = rest.count, places = 0;

	bin->first = NULL;
	in_order();
	for (; rest.first && rest.count && places < PLACES_MOST; places++) {
		if (bin_has_slabs(index) &&
		    likely(map_kind((uintptr_t)rest.first) != KIND_AREA))
			rest = slab_free_some(index, rest);
		else
			rest = area_free_some(rest);
	}
	count -= rest.count;
	bin->first = rest.first;
	bin->room += (int32_t)count;
	if (places > count / 4 + bin_is_small(index) && cache_is_ebbing(cache))
		bin_set_closed(bin, true);
	return count * bin->size;
}

/* Spills a batch, or else lets one kept slab go. False if there was neither. */
static bool bin_ebb(struct cache *cache, size_t index)
{
	if (cache->bins[index].first) {
		bin_spill(cache, index);
		return true;
	}
	for (size_t i = 0; bin_has_slabs(index) && i < KEPT_MOST; i++) {
		uintptr_t *place = &cache->kept[index].slabs[i];

		if (*place) {
			slab_put(slab_unkeep(place), index);
			return true;
		}
	}
	return false;
}

void cache_empty(struct cache *cache)
{
	for (size_t index = 1; index < BINS; index++) {
		while (bin_ebb(cache, index))
			;
	}
}

/* A call that has been to several places already does not ebb as well. */
static inline void note_spilled(struct cache *cache, size_t bytes, bool is_long)
{
	cache->surplus = min_size(cache->surplus + min_size(bytes, MEDIUM_MAX),
				  2 * (cache->granted + EBB_MARGIN));
	if (is_long || !cache_is_ebbing(cache))
		return;
	if (++cache->next_to_ebb >= BINS)
		cache->next_to_ebb = 1;
	bin_ebb(cache, cache->next_to_ebb);
}

/*
 * Whether the cache has taken @object, which has @usable bytes. A thread that
 * only frees earns small bins too, so as to free by the batch.
 */
static inline bool cache_take(struct cache *cache, size_t index,
			      struct object *object, size_t usable)
{
	struct bin *bin = &cache->bins[index];
	size_t spilled = 0;
	bool taken;

	if (cache == NO_CACHE)
		return false;
	if (index && !bin_has_room(bin)) {
		if (bin_is_small(index) && bin->capacity < 2 * BATCH)
			bin_note_slow_call(cache, index);
		bin->overflowed = true;
		spilled = bin->first ? bin_spill(cache, index) : 0;
	}
	taken = bin_has_room(bin);
	if (taken)
		bin_push(bin, object);
	if (spilled || !taken)
		note_spilled(cache, taken ? spilled : spilled + usable,
			     spilled && !taken);
	return taken;
}

static inline void bin_follow(struct bin *bin, struct kept *kept,
			      const struct object *object)
{
	uintptr_t slab = round_down((uintptr_t)object, PAGE_BYTES);
	size_t length = slab == kept->trail ? kept->trail_length + 1u :
					      excess(kept->trail_length, 4);

	kept->trail = slab;
	kept->trail_length = (uint16_t)(length % TRAIL_LEAST);
	if (length == TRAIL_LEAST)
		bin_set_closed(bin, false);
}

void spill_object(struct object *object, struct cache *cache, size_t bin)
{
	if (cache->bins[bin].closed && bin_is_small(bin))
		bin_follow(&cache->bins[bin], &cache->kept[bin], object);
	if (!cache_take(cache, bin, object, bin_size(bin)))
		slab_free(bin, object);
}

void spill_block(struct object *object, struct cache *cache, uint64_t tag)
{
	size_t usable = block_user_size(block_of(object)), bin = tag_bin(tag);

	if (!cache_take(cache, usable >= cache->bins[bin].least ? bin : NO_BIN,
			object, usable))
		area_free(object);
	sweep_after_free();
}

static inline void spill_guest(void *ptr, struct cache *cache,
			       const struct found *found)
{
	if (cache != NO_CACHE)
		cache->guests_freed++;
	guest_free(found->bin, ptr, found->usable);
}

static void spill_shared(void *ptr, struct cache *cache,
			 const struct found *found)
{
	if (found->where == FOUND_IN_SLAB)
		spill_object(ptr, cache, found->bin);
	else if (found->where == FOUND_IN_AREA)
		spill_block(ptr, cache, found->tag);
	else if (found->where == FOUND_GUEST)
		spill_guest(ptr, cache, found);
	else if (!cache_take(cache, NO_BIN, ptr, found->usable))
		large_free(ptr);
}

void spill_twin(void *ptr, struct cache *cache)
{
	void *twin = own_twin(ptr);
	struct found found;

	if (!twin)
		return;
	own_set_twin(ptr, NULL);
	found = block_find(twin, TLSF_DOUBLE_FREE);
	spill_shared(twin, cache, &found);
}

void spill_any(void *ptr, struct cache *cache, const struct found *found)
{
	if (likely(found->where != FOUND_IN_OWN)) {
		spill_shared(ptr, cache, found);
		return;
	}
	spill_twin(ptr, cache);
	own_send(ptr);
}
