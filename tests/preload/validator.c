// SPDX-License-Identifier: MIT
/*
 * Checks the preload's invariants from inside, while no other thread is in it.
 * It is linked into a copy of the library that only the tests use.
 */
#include "validator.h"
#include "../../preload/blocks/idle.h"
#include "../../preload/os/system.h"
#include "../../preload/pages/sets.h"
#include "../../preload/pages/summary.h"
#include "../../preload/thread/thread.h"

/* What the walk has counted, to hold against the allocator's own counts. */
static struct tally {
	const char *broken;
	size_t held;
	size_t taken;
	size_t mappings;
	size_t mapped;
	size_t retained;
	size_t sparse;
	size_t thinned;
	uintptr_t area_end;
} tally;

static void demand(bool holds, const char *invariant)
{
	if (!holds && !tally.broken)
		tally.broken = invariant;
}

static size_t bytes_of(uint64_t pages)
{
	return (size_t)__builtin_popcountll(pages) * PAGE_BYTES;
}

static bool is_in_set(size_t set, uintptr_t page)
{
	return set_next(set, page) == page;
}

/* Pages */

static void check_row(const struct row *row)
{
	demand(!(row->free & ~row->open), "a free page is open");
	demand(!(row->mapped & ~row->open), "a mapped page is open");
	demand(!(row->open & ~row->free & ~row->mapped),
	       "a taken page is mapped");
	demand(!((row->dirty | row->pinned) & ~row->mapped),
	       "a dirty or pinned page is mapped");
	tally.taken += bytes_of(row->open & ~row->free);
	tally.mapped += bytes_of(row->mapped);
	tally.retained += bytes_of(row->free & row->dirty & ~row->pinned);
}

/* Counted a page at a time, so as to share nothing with the code under test. */
static struct summary summary_by_hand(struct region *region, size_t first,
				      size_t pages)
{
	struct summary sum = { 0, 0, 0 };

	if (!region_leaf(region, first))
		return sum;
	for (size_t page = first; page < first + pages; page++) {
		sum.tail = page_passes(region_address(region, page), is_free) ?
				   sum.tail + 1 :
				   0;
		sum.longest = max_size(sum.longest, sum.tail);
		if (sum.tail == page - first + 1)
			sum.head++;
	}
	return sum;
}

static void check_summaries(struct region *region, size_t end)
{
	for (size_t level = 0; level <= region_top_level(region); level++) {
		size_t each = bit(level_shift(level));

		for (size_t page = 0; page < end; page += each) {
			if (level < LEAF_LEVELS && !region_leaf(region, page))
				continue;
			demand(*summary_node(region, level, page) %
					       SUMMARY_VERSION ==
				       (level > LEAF_LEVELS ?
						summary_compute(region, level,
								page) :
						summary_pack(summary_by_hand(
							region, page, each))),
			       "B2: summaries match the bits");
		}
	}
}

static void check_region(struct region *region)
{
	size_t end = (size_t)region->extent * LEAF_PAGES;

	for (size_t page = 0; page < end; page += ROW_PAGES) {
		if (region_leaf(region, page))
			check_row(map_row(region_address(region, page)));
	}
	check_summaries(region, end);
}

static void check_run(uintptr_t start, size_t size)
{
	for (size_t at = 0; at < size; at += PAGE_BYTES)
		demand(!page_passes(start + at, is_free),
		       "B1: a page in use is not free");
	tally.held += size;
}

/* Slabs */

static void check_guests(uintptr_t slab, size_t bin)
{
	size_t guests = 0, length;

	for (size_t number = 0; number < bin_shapes[bin].objects;
	     number += max_size(length, 1)) {
		char *start = (char *)slab + number * bin_size(bin);

		length = guest_length(bin, (struct object *)start);
		demand(length, "G2: a tail follows the start of a guest");
		guests += length > 1;
		for (size_t i = 0; length > 1 && i < length; i++)
			demand(!slab_has_free(bin, (void *)(start +
							    i * bin_size(bin))),
			       "G2: no object of a guest is free");
	}
	demand(guests == map_page(slab)->slab_state / SLAB_GUEST &&
		       !map_label(slab)->bound,
	       "G1: a host counts its guests, and has no bound");
}

static void check_slab(uintptr_t slab, size_t bin)
{
	size_t objects = bin_shapes[bin].objects, free = 0;
	uint64_t count = map_page(slab)->slab_state;

	check_run(slab, PAGE_BYTES);
	for (size_t word = 0; word * 64 < objects; word++)
		free += bytes_of(map_leaf(slab)
					 ->objects[leaf_page(slab)][word]) /
			PAGE_BYTES;
	for (size_t number = 0; number < objects; number++) {
		struct object *object = (void *)(slab + number * bin_size(bin));

		demand(bound_for(bin, number) >= map_label(slab)->bound ||
			       !slab_has_free(bin, object) ||
			       object_is_marked(object),
		       "S4: a free object below the bound is marked");
	}
	demand(free == slab_free_count(slab), "S3: the count matches the bits");
	demand(free || !is_in_set(bin, slab), "S2: a full slab is in no set");
	demand(free < objects || !is_in_set(bin, slab),
	       "S1: an empty slab is given back, unless a thread has it");
	if (slab_is_host(count))
		check_guests(slab, bin);
	if (!(count & SLAB_YOUNG) && free > objects / 2)
		tally.sparse += PAGE_BYTES;
}

/* Areas */

struct area_tally {
	const struct area *area;
	size_t size;
	size_t used;
	size_t blocks;
	bool prev_free;
};

static void check_block(struct block *block, void *context)
{
	struct area_tally *sum = context;
	bool free = !block_is_used(block);

	demand(!(free && sum->prev_free), "I1: free blocks never touch");
	demand(block_prev_is_free(block) == sum->prev_free,
	       "I2: a block knows whether the one before is free");
	demand(!free || block == sum->area->pool.rest || *block->pprev == block,
	       "I4: a free block is listed");
	demand(free || (uintptr_t)block_next(block) <= sum->area->untouched,
	       "a block in use lies below the untouched part");
	demand(free || tag_get(block_object(block)) < TAG_LIMIT ||
		       is_in_set(SET_BACKLOG, (uintptr_t)sum->area),
	       "A3: a block in use has a tag, or is queued");
	sum->prev_free = free;
	sum->size += block_size(block);
	sum->used += free ? 0 : block_size(block);
	sum->blocks += !free;
}

static void check_area(uintptr_t page)
{
	const struct area *area = (const struct area *)page;
	struct area_tally sum = { .area = area };

	if (!area_walk(page, check_block, &sum)) {
		demand(false, "an area starts with an idle lock");
		return;
	}
	check_run(page, area->size);
	tally.area_end = page + area->size;
	demand(sum.size == area->pool.capacity && sum.used == area->pool.used &&
		       sum.blocks == area->pool.blocks,
	       "an area's counts match its blocks");
	for (size_t grade = 1; grade < GRADES; grade++)
		demand(is_in_set(SET_FIRST_GRADE + grade, page) ==
			       (grade == area->grade),
		       "A1: an area is in the set of its grade");
	demand(!area->record->area_queue || is_in_set(SET_BACKLOG, page),
	       "A3: an area with a queue is in the backlog");
	demand(area->is_thinned == is_in_set(SET_THINNED_AREAS, page),
	       "a thinned area is in that set");
	tally.sparse += area->is_sparse ? area->size : 0;
	tally.thinned += area->is_thinned ? area->size : 0;
}

static void check_page(uintptr_t page, size_t kind, void *unused)
{
	(void)unused;
	if (page < tally.area_end && map_kind(page - 1) == KIND_AREA) {
		demand(kind == KIND_AREA, "every page of an area says so");
	} else if (kind == KIND_AREA) {
		check_area(page);
	} else if (bin_has_slabs(kind)) {
		check_slab(page, kind);
	} else if (kind == KIND_RUN) {
		check_run(page, large_size(page));
	} else if (kind == KIND_MAPPING) {
		tally.mappings += large_size(page);
	}
}

static void check_sets(void)
{
	for (size_t bin = 1; bin < SLAB_BINS; bin++) {
		for (uintptr_t page = 0; (page = set_next(bin, page));
		     page += PAGE_BYTES)
			demand(map_kind(page) == bin,
			       "S1: a bin's set holds only its slabs");
	}
}

/* The calling thread's cache */

static void check_bin(const struct bin *bin)
{
	ptrdiff_t count = 0;

	for (struct object *object = bin->first; object && !tally.broken;
	     object = object_next(object), count++) {
		struct found found = block_look_up(object);

		demand(found.where > FOUND_FREED && object_is_marked(object),
		       "C1: a cached block is marked, and not free");
		demand(found.usable >= bin->size,
		       "a cached block holds its bin's size");
	}
	demand(count + bin->room == (bin->closed ? 0 : bin->capacity),
	       "a bin's room is what it can still take");
}

EXPORT const char *tlsf_preload_validate(void)
{
	tally = (struct tally){ 0 };
	for (struct region *region = &first_region; region;
	     region = region->next)
		check_region(region);
	map_visit_kinds(check_page, NULL);
	check_sets();
	for (size_t bin = 1; bin < BINS; bin++)
		check_bin(thread_bin(bin));
	demand(tally.held == tally.taken, "every taken page is in use");
	demand(tally.held == page_usage.held &&
		       tally.mappings == page_usage.mappings,
	       "the held bytes are counted");
	demand(tally.mapped + tally.mappings == system_usage.mapped,
	       "the mapped bytes are counted");
	demand(tally.retained == page_usage.retained,
	       "the retained bytes are counted");
	demand(tally.sparse == idle_usage.sparse &&
		       tally.thinned == idle_usage.thinned,
	       "the idle bytes are counted");
	return tally.broken;
}

EXPORT bool tlsf_preload_has_backlog(void)
{
	return set_next(SET_BACKLOG, 0);
}

/* Each kind of damage is undone by doing it again. */
EXPORT bool tlsf_preload_damage(unsigned int kind, void *object, void *block)
{
	uintptr_t slab = round_down((uintptr_t)object, PAGE_BYTES);

	switch (kind) {
	case 0:
		map_row(slab)->free ^= (uint64_t)1 << row_position(slab);
		return true;
	case 1:
		*summary_node(&first_region, 1, 0) ^= 1;
		return true;
	case 2:
		map_page(slab)->slab_state ^= 1;
		return true;
	case 3:
		*block_header(block_of(block)) ^= BLOCK_PREV_FREE;
		return true;
	case 4:
		page_usage.retained ^= PAGE_BYTES;
		return true;
	case 5:
		thread_bin(map_kind(slab))->room ^= 1;
		return true;
	}
	return false;
}
