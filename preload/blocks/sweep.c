// SPDX-License-Identifier: MIT
/*
 * Visits slabs and areas for their free space: all, or those that thinned out.
 */
#include "sweep.h"

#include "../os/settings.h"
#include "../pages/sets.h"
#include "area.h"
#include "slab.h"

/* Smaller holes take too many system calls, unless memory is at a peak. */
#define HOLE_USUAL (32 * KIB)

size_t swept_peak;

static bool page_purge(uintptr_t page, size_t kind)
{
	if (kind == KIND_AREA)
		return area_purge(page, 0);
	return bin_has_slabs(kind) && slab_purge(page, kind);
}

static bool may_purge(void)
{
	return !peek(settings.reserve) && !settings_keep_all();
}

void sweep_for_peak(void)
{
	size_t peak = peek(page_usage.peak_held);
	size_t wanted = excess(peak, peek(swept_peak));
	uintptr_t page = 0;

	poke(swept_peak, peak);
	if (!may_purge() || !idle_exceeds(&idle_usage.sparse, 2 * MIB))
		return;
	for (; wanted && (page = set_next(SET_THINNED_AREAS, page));
	     page += PAGE_BYTES) {
		area_purge(page, 0);
		wanted = excess(wanted, AREA_BYTES_MAX / 4);
	}
	for (page = 0; wanted && (page = set_next(SET_THINNED_SLABS, page));
	     wanted = excess(wanted, PAGE_BYTES / 4)) {
		if (set_remove(SET_THINNED_SLABS, page) &&
		    map_kind(page) != KIND_AREA)
			page_purge(page, map_kind(page));
	}
}

/* In turn, so that an area that is busy for good holds up no other. */
void sweep_an_area(void)
{
	static uintptr_t cursor;
	uintptr_t page;

	if (!may_purge())
		return;
	page = set_next(SET_THINNED_AREAS, peek(cursor));
	poke(cursor, page ? page + PAGE_BYTES : 0);
	if (page)
		area_purge(page, HOLE_USUAL);
}

static void block_count_free(struct block *block, void *total)
{
	if (!block_is_used(block))
		*(size_t *)total += block_size(block);
}

static void page_count_free(uintptr_t page, size_t kind, void *total)
{
	if (kind == KIND_AREA)
		area_walk(page, block_count_free, total);
	else if (bin_has_slabs(kind))
		*(size_t *)total += slab_free_count(page) * bin_size(kind);
}

size_t sweep_free_bytes(void)
{
	size_t total = 0;

	map_visit_kinds(page_count_free, &total);
	return total;
}

static void page_trim(uintptr_t page, size_t kind, void *any)
{
	*(bool *)any |= page_purge(page, kind);
}

bool sweep_purge_all(void)
{
	bool any = false;

	map_visit_kinds(page_trim, &any);
	return any;
}
