/* SPDX-License-Identifier: MIT */
/*
 * The sizes that threads cache. Small bins go in steps of 16 bytes up to 256
 * and then of 32, and are cut from slabs. Medium bins are about eight to each
 * power of two. Their blocks come from areas, but those up to SLAB_MAX have
 * slabs too, for a thread that keeps replacing them.
 */
#ifndef PRELOAD_BINS_H
#define PRELOAD_BINS_H

#include "../pages/map.h"

#define BIN_STEP 16
#define SMALL_MAX KIB
#define SLAB_MAX (4 * KIB)
#define MEDIUM_MAX (32 * KIB)

/* Bin 0 is for blocks that are never cached. */
#define NO_BIN 0
#define SMALL_BINS 41
#define SLAB_BINS 53
#define BINS 77

/* What the map says of a page. For a slab it is the bin. */
enum kind {
	KIND_NONE,
	KIND_AREA = SLAB_BINS, /* Every page of one. */
	KIND_OWN,	       /* Every page of a thread's own pool. */
	KIND_RUN,	       /* The first page of one. */
	KIND_MAPPING,
	KIND_FORMER_MAPPING
};

/* The sets of pages. Each bin that has slabs has the set of its own number. */
#define SET_BACKLOG 0
#define SET_FIRST_HOSTS SLAB_BINS
#define SET_LAST_HOSTS (SET_FIRST_HOSTS + 5)
#define SET_THINNED_SLABS (SET_LAST_HOSTS + 1)
#define SET_THINNED_AREAS (SET_LAST_HOSTS + 2)
#define SET_FIRST_GRADE (SET_LAST_HOSTS + 3)

static inline bool bin_is_small(size_t bin)
{
	return bin - 1 < SMALL_BINS - 1;
}

static inline bool bin_has_slabs(size_t bin)
{
	return bin - 1 < SLAB_BINS - 1;
}

/* All NO_BIN until bins_start(), which sends the first call the slow way. */
extern HIDDEN uint8_t bin_table[MEDIUM_MAX / BIN_STEP + 1];

/* @size is at most MEDIUM_MAX. */
static inline size_t bin_for(size_t size)
{
	return bin_table[(size + BIN_STEP - 1) / BIN_STEP];
}

/*
 * An offset in a slab times the reciprocal has the number of the object in its
 * upper half. If an object starts at that offset the lower half is small, and
 * rises with the number. Otherwise it is huge.
 */
struct bin_shape {
	uint32_t reciprocal;
	uint16_t size;
	uint16_t objects; /* In a slab. */
};

extern HIDDEN struct bin_shape bin_shapes[BINS];

static inline size_t bin_size(size_t bin)
{
	return bin_shapes[bin].size;
}

/* An object is aligned to any power of two that divides its size. */
static inline size_t bin_for_aligned(size_t size, size_t align)
{
	size_t bin;

	if (size > MEDIUM_MAX || align > SLAB_MAX)
		return NO_BIN;
	bin = bin_for(round_up(max_size(size, 1), align));
	while (unlikely(bin_size(bin) & (align - 1)))
		bin++;
	return bin;
}

/* What the lower half is below, for the first @objects of a slab. */
static inline uint16_t bound_for(size_t bin, size_t objects)
{
	return (uint16_t)(objects * bin_size(bin) * bin_shapes[bin].reciprocal);
}

static inline bool is_object_start(uint32_t reciprocal, uint32_t bound,
				   const void *ptr)
{
	return (uint32_t)((uintptr_t)ptr % PAGE_BYTES) * reciprocal < bound;
}

static inline size_t object_number(uint32_t reciprocal, const void *ptr)
{
	return (uint64_t)((uintptr_t)ptr % PAGE_BYTES) * reciprocal >> 32;
}

void bins_start(void);

#endif
