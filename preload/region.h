/* SPDX-License-Identifier: MIT */
/*
 * Regions are the mappings that heaps draw on. Each is cut into at most GRAINS
 * grains, and a grain is in one heap, or free and warm (resident), or free and
 * clean (zero, not resident). This is how memory moves between heaps with no
 * lock (P1). The reserve is a pinned region, whose free grains stay warm.
 */
#ifndef PRELOAD_REGION_H
#define PRELOAD_REGION_H

#include "grains.h"
#include "map.h"

enum warmth {
	WARM,
	CLEAN
};

struct region {
	_Alignas(CACHE_LINE) uintptr_t start;
	size_t size;
	size_t grains_mapped; /* 0 in a slot that is free. */
	unsigned int grain_shift;
	bool pinned;
	struct grains free[2];
};

/* Whole grains of one region. Empty on failure. */
struct span {
	struct range range;
	size_t clean; /* This much of its end is zero and not resident. */
};

const struct region *region_of(uintptr_t address);

/* The whole grains within @range, which is in one region. May be empty. */
struct range region_grains_within(struct range range);

/* Takes at least @least bytes, and up to @most where they follow. */
struct span region_take_warm(size_t least, size_t most);

/* The same from clean grains, or else from a new mapping. */
struct span region_take_fresh(size_t least, size_t most);

/* Takes warm grains that fall short of @size by no more than two fringes. */
struct span region_take_nearly(size_t size);

/* Takes up to @most bytes that start at @address, the end of a span. */
struct span region_take_at(uintptr_t address, size_t most);

/* Purges what is over the budget, in proportion to the bytes just @freed. */
void region_trim(size_t freed);

/* Frees grains, and trims. */
void region_give(struct range range);

/* Drops warm grains until @keep bytes are left or @most have gone. */
size_t region_purge(size_t keep, size_t most);

/* Call before taking @size bytes that are not resident. */
void region_make_room(size_t size);

/* Unmaps free grains to make way for @wanted bytes. False if none went. */
bool region_unmap_free(size_t wanted);

/* Makes a mapping a region of free grains. It is unmapped if that fails. */
bool region_add(struct range range, enum warmth warmth);

/* The size of the largest region that fits in @size bytes. */
size_t region_size_within(size_t size);

/* Pins every region there is now. */
void region_pin_all(void);

/* Calls @visit for the memory of the regions, and for the map's records. */
void region_visit(bool pinned_only, void (*visit)(struct range range));

/* Whether the grain at @address was freed and dropped. */
bool region_is_clean(uintptr_t address);

#endif
