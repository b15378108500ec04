// SPDX-License-Identifier: MIT
/* Chooses between slabs and areas for a bin, and refills it from there. */
#include "refill.h"

#include <string.h>

#include "../pages/sets.h"
#include "spill.h"

/* From this capacity on, a medium bin is busy enough for slabs. */
#define MEDIUM_SLABS_LEAST 16

/*
 * Medium blocks that move to slabs leave holes in areas, so only so many do.
 * Each busy thread adds to that, or they would meet in the areas instead.
 */
#define MEDIUM_SLAB_BYTES (4 * MIB)

/*
 * No cache holds a guest, so blocks that keep coming and going would stay slow.
 * After so many guests are freed, the next block is an ordinary one.
 */
#define GUESTS_PER_DECLINE 64

static inline void *request_finish(const struct request *request, void *ptr)
{
	return request->zeroed ? memset(ptr, 0, request->size) : ptr;
}

/* Also mends a count of room that a crash or a fork has left wrong. */
static inline void bin_note_miss(struct cache *cache, size_t index)
{
	struct bin *bin = &cache->bins[index];

	if (bin->closed && cache_is_ebbing(cache))
		return;
	if (!bin->first) {
		bin->closed = false;
		bin->room = bin->capacity;
	}
	bin_note_slow_call(cache, index);
	if (!bin->first)
		bin->overflowed = false;
}

static inline void bin_fill(struct cache *cache, struct bin *bin,
			    struct batch batch)
{
	if (!batch.count)
		return;
	bin->room -= (int32_t)batch.count;
	in_order();
	bin->first = batch.first;
	cache_note_refilled(cache, batch.count * bin->size);
}

/*
 * Where a kept slab has more than @wanted objects, or else where to keep one
 * more, or else where the fullest is. NULL if the bin keeps none.
 */
static uintptr_t *kept_choose(struct cache *cache, size_t index, size_t wanted)
{
	struct kept *kept = &cache->kept[index];
	uintptr_t *best = NULL, *vacant = NULL;
	size_t most = 0;

	for (size_t i = 0; i < kept->places; i++) {
		if (!kept->slabs[i]) {
			vacant = &kept->slabs[i];
		} else if (slab_free_count(kept->slabs[i]) > most) {
			best = &kept->slabs[i];
			most = slab_free_count(*best);
		}
	}
	if (most > wanted)
		return best;
	if (!vacant)
		vacant = kept_add_place(cache, index);
	return vacant ? vacant : best;
}

/* A full slab is nobody's (S2), so with threads a refill takes half at most. */
static void *slab_alloc(struct cache *cache, size_t index, size_t wanted)
{
	struct bin *bin = &cache->bins[index];
	size_t most = min_size(wanted, bin_shapes[index].objects >>
					       !__libc_single_threaded);
	uintptr_t *place = kept_choose(cache, index, most);
	uintptr_t slab =
		place && *place ?
			slab_unkeep(place) :
			slab_get(index, MEDIUM_SLAB_BYTES +
						cache_others_granted(cache));
	struct batch batch;

	if (!slab)
		return NULL;
	batch = slab_take(&slab, index, most);
	bin_fill(cache, bin,
		 (struct batch){ object_next(batch.first), batch.count - 1 });
	if (place)
		*place = slab;
	else if (slab)
		slab_put(slab, index);
	return object_unmark(batch.first);
}

/*
 * A medium bin's blocks are about as large as its largest request so far. So
 * they soon suit every request, and a program with one size pays no rounding.
 * The size rises a few times at most, and only once the smaller blocks are out.
 */
static void bin_learn_size(struct cache *cache, size_t index,
			   const struct request *request)
{
	struct bin *bin = &cache->bins[index];
	size_t size = round_up(request->size, request->align);
	size_t whole = bin_size(index);

	if (size > bin->wanted && bin->wanted)
		size = round_up(size, bit(highest_bit(size)) / 32);
	size = max_size(size, bin->wanted);
	if (size > whole || request->align > CACHE_LINE ||
	    (bin_has_slabs(index) && bin->capacity >= MEDIUM_SLABS_LEAST &&
	     size >= whole - whole / 16))
		size = whole;
	bin->wanted = (uint16_t)size;
	if (bin->first && bin->size < size) {
		bin_set_closed(bin, true);
		bin_spill(cache, index);
	}
	if (!bin->first)
		bin->least = bin->size = bin->wanted;
}

/* NULL too where a rounded block would double what its alignment wastes. */
static void *bin_alloc(struct cache *cache, size_t index,
		       const struct request *request)
{
	struct bin *bin = &cache->bins[index];
	bool small = bin_is_small(index);
	struct batch more = { NULL, 0 };
	void *ptr = NULL;

	if (!small)
		bin_learn_size(cache, index, request);
	if (!bin->first && !bin->closed)
		more.count = bin_batch(bin, index) - 1;
	if (bin_has_slabs(index) && bin->wanted == bin_size(index) &&
	    !(bin->wanted & (request->align - 1)) &&
	    (small || bin->capacity >= MEDIUM_SLABS_LEAST))
		ptr = slab_alloc(cache, index, more.count + 1);

	/* Where both kinds mix, free() would keep guessing wrong. */
	bin->least = ptr ? UINT16_MAX : bin->size;
	if (ptr)
		return request_finish(request, ptr);
	if (request->align > (small ? BLOCK_ALIGN : CACHE_LINE))
		return NULL;
	more.count /= 2;
	ptr = area_alloc(&(struct request){ .size = bin->wanted,
					    .align = request->align,
					    .zeroed = request->zeroed },
			 index, &more);
	if (ptr)
		bin_fill(cache, bin, more);
	return ptr;
}

static inline bool cache_declines_guest(struct cache *cache)
{
	if (cache->guests_freed < GUESTS_PER_DECLINE)
		return false;
	cache->guests_freed = 0;
	return true;
}

/*
 * The bin may have the block after all: the cache may be hidden, or have just
 * taken it from an outbox. A size that is asked for seldom is cut to measure.
 */
void *refill_alloc(struct cache *cache, const struct request *request)
{
	size_t index = bin_for_aligned(request->size, request->align);
	struct bin *bin = &cache->bins[index];
	void *ptr = NULL;

	if (cache == NO_CACHE)
		return block_alloc(request);
	if (bin_serves_aligned(bin, request->size, request->align))
		return request_finish(request, bin_pop(bin));
	cache_note_refilled(cache, request->size);
	if (!index)
		return block_alloc(request);
	if (guest_suits(request) && !cache_declines_guest(cache) &&
	    (ptr = guest_alloc(request)))
		return ptr;
	bin_note_miss(cache, index);
	if (!bin->capacity &&
	    (!bin_is_small(index) || bin->slow_calls < COLD_CALLS))
		ptr = area_alloc(request, bin_is_small(index) ? NO_BIN : index,
				 NULL);
	if (!ptr)
		ptr = bin_alloc(cache, index, request);
	return ptr ? ptr : block_alloc(request);
}

void *refill_scavenge(const struct request *request)
{
	size_t index = bin_for_aligned(request->size, request->align);

	for (; bin_has_slabs(index); index++) {
		uintptr_t slab;
		void *ptr;

		if (!set_may_have_any(index) ||
		    bin_size(index) & (request->align - 1) ||
		    !(slab = slab_get(index, 0)))
			continue;
		ptr = object_unmark(slab_take(&slab, index, 1).first);
		if (slab)
			slab_put(slab, index);
		return request_finish(request, ptr);
	}
	return NULL;
}
