// SPDX-License-Identifier: MIT
/* Makes caches, and decides how much each of their bins may hold. */
#include "cache.h"

#include "../pages/resident.h"

/* A bin's capacity doubles, in blocks, within these bounds. */
#define SMALL_FIRST 8
#define SMALL_MOST 256
#define MEDIUM_FIRST 2
#define MEDIUM_MOST 64
#define BIN_BYTES_MOST (256 * KIB)
#define BIN_BYTES_SHARE 256

/*
 * Each cache may have the floor, and a share of what others leave of the rest.
 */
#define GRANT_FLOOR (64 * KIB)
#define GRANT_ALLOWANCE (32 * MIB)
#define GRANT_SHARE 5

/* A bin earns this much with each slow call, while the others have little. */
#define BYTES_PER_SLOW_CALL (2 * KIB)
#define GRANT_PLENTY (4 * MIB)

/* Never written, and among the code, so that reading it costs no page fault. */
const struct cache empty_cache;

static size_t all_granted;

size_t cache_others_granted(const struct cache *cache)
{
	return excess(peek(all_granted), cache->granted);
}

static bool cache_grant(struct cache *cache, size_t bytes)
{
	size_t others = cache_others_granted(cache);

	if (cache->granted + bytes >
	    GRANT_FLOOR + excess(GRANT_ALLOWANCE, others) / GRANT_SHARE)
		return false;
	counter_add(&all_granted, bytes);
	cache->granted += bytes;
	return true;
}

/*
 * Spends a bin's slow calls on @bytes more. The price rises as other caches
 * grow, so that hundreds of threads that do little leave room for those that do
 * much.
 */
static bool bin_buy(struct cache *cache, struct bin *bin, size_t bytes)
{
	size_t others = cache_others_granted(cache);
	size_t price = COLD_CALLS + bytes * (1 + others / GRANT_PLENTY) /
					    BYTES_PER_SLOW_CALL;

	if (bin->slow_calls < price || !cache_grant(cache, bytes))
		return false;
	bin->slow_calls = 0;
	return true;
}

/* In a small heap, a few large blocks in each bin would be much of it. */
static size_t bin_bytes_most(size_t index)
{
	return clamp_size(peek(page_usage.held) / BIN_BYTES_SHARE,
			  bin_has_slabs(index) ? BIN_BYTES_MOST / 4 :
						 2 * bin_size(index),
			  BIN_BYTES_MOST);
}

void bin_grow(struct cache *cache, size_t index)
{
	struct bin *bin = &cache->bins[index];
	bool small = bin_is_small(index);
	size_t more =
		max_size(bin->capacity, small ? SMALL_FIRST : MEDIUM_FIRST);
	size_t capacity = bin->capacity + more;

	if (bin->closed || capacity > (small ? SMALL_MOST : MEDIUM_MOST) ||
	    capacity * bin_size(index) > bin_bytes_most(index) ||
	    !bin_buy(cache, bin, more * bin_size(index)))
		return;
	bin->room += (int32_t)more;
	bin->capacity = (uint16_t)capacity;
}

/*
 * While there is plenty this is free, since slabs once shared tend to stay so.
 */
uintptr_t *kept_add_place(struct cache *cache, size_t index)
{
	struct kept *kept = &cache->kept[index];
	struct bin *bin = &cache->bins[index];
	bool granted;

	if (kept->places >= (__libc_single_threaded ? 1 : KEPT_MOST))
		return NULL;
	if (peek(all_granted) < GRANT_PLENTY)
		granted = cache_grant(cache, PAGE_BYTES);
	else
		granted = bin->capacity > BATCH &&
			  bin_buy(cache, bin, PAGE_BYTES);
	return granted ? &kept->slabs[kept->places++] : NULL;
}

struct cache *cache_create(void)
{
	struct request request = { .size = sizeof(struct cache),
				   .align = CACHE_LINE,
				   .zeroed = true };
	struct cache *cache = area_alloc(&request, NO_BIN, NULL);

	for (size_t index = 1; cache && index < SMALL_BINS; index++) {
		struct bin *bin = &cache->bins[index];

		bin->least = bin->size = bin->wanted =
			(uint16_t)bin_size(index);
	}
	return cache;
}

void cache_destroy(struct cache *cache)
{
	counter_add(&all_granted, -cache->granted);
	area_free((struct object *)cache);
}
