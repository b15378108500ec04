// SPDX-License-Identifier: MIT
/* Finds, claims and releases free pages without a lock. */
#include "bitmap.h"

#include "../os/breach.h"
#include "rows.h"
#include "summary.h"

/*
 * Returns whether the node may have changed. Two tries are enough: if both
 * fail, the thread that won the second read the children after this one came.
 * The version is raised even if nothing else changes, to fail older readers.
 */
HOT_INLINE bool node_refresh(struct region *region, size_t level, size_t page)
{
	shared_t *node = summary_node(region, level, page);

	for (int tries = 0; tries < 2; tries++) {
		uint64_t seen = shared_load(node);
		uint64_t counts = summary_compute(region, level, page);

		if (shared_swap(node, seen,
				(seen | (SUMMARY_VERSION - 1)) + 1 + counts))
			return tries || seen % SUMMARY_VERSION != counts;
	}
	return true;
}

HOT_INLINE bool level_refresh(struct region *region, size_t level, size_t page,
			      size_t end)
{
	size_t step = bit(level_shift(level));
	bool changed = false;

	for (page = round_down(page, step); page < end; page += step) {
		if (level >= LEAF_LEVELS || region_leaf(region, page))
			changed |= node_refresh(region, level, page);
	}
	return changed;
}

/* Stops at a level that stays as it was, unless told to go @to_the_top. */
static void region_refresh(struct region *region, size_t page, size_t end,
			   bool to_the_top)
{
	size_t top = region_top_level(region);

	if (!level_refresh(region, 0, page, end) && !to_the_top)
		return;
	for (size_t level = 1; level <= top; level++) {
		if (!level_refresh(region, level, page, end) && !to_the_top)
			return;
	}
}

static inline void refresh(struct range range, bool to_the_top)
{
	while (range_size(range)) {
		struct region *region = map_region(range.start);
		size_t page = region_page(region, range.start);
		size_t count = min_size(range_size(range) / PAGE_BYTES,
					REGION_PAGES - page);

		region_refresh(region, page, page + count, to_the_top);
		range.start += count * PAGE_BYTES;
	}
}

/* The first of @count adjacent bits, or any position if there are none. */
static size_t row_find(uint64_t free, size_t count)
{
	size_t covered = 1;

	for (; 2 * covered < count; covered *= 2)
		free &= free >> covered;
	free &= free >> (count - covered);
	return free ? first_one(free) : 0;
}

/* A node that promised too much yields its first page, to fail the claim. */
static size_t region_find(struct region *region, size_t count)
{
	size_t top = region_top_level(region), page = 0;

	for (size_t level = top + 1; level--;) {
		const shared_t *nodes = summary_node(region, level, page);
		size_t each = bit(level_shift(level)), before = 0, i;

		for (i = 0; i < FAN_OUT; i++) {
			struct summary sum =
				summary_unpack(shared_load(&nodes[i]));

			if (before + sum.head >= count)
				return page + i * each - before;
			if (sum.longest >= count)
				break;
			before = sum.head == each ? before + each : sum.tail;
		}
		if (i == FAN_OUT)
			return level == top ? SIZE_MAX : page;
		page += i * each;
	}
	return page +
	       row_find(is_free(map_row(region_address(region, page))), count);
}

static bool is_long_enough(struct range stretch, void *wanted)
{
	struct range *found = wanted;

	if (!found->start && range_size(stretch) >= found->end)
		found->start = stretch.start;
	return false;
}

/* Summaries cannot count so high. The walk is short beside such a block. */
static COLD uintptr_t find_vast(size_t size)
{
	struct range found = { 0, size };

	breach_note(TLSF_BREACH_SLOW);
	stretch_visit(is_free, is_long_enough, &found);
	return found.start;
}

uintptr_t bitmap_find(size_t size)
{
	struct region *region = &first_region;

	if (unlikely(size / PAGE_BYTES > SUMMARY_MAX))
		return find_vast(size);
	for (; region; region = region_next(region)) {
		size_t page = shared_load(&region->extent) ?
				      region_find(region, size / PAGE_BYTES) :
				      SIZE_MAX;

		if (page != SIZE_MAX)
			return region_address(region, page);
	}
	return 0;
}

static inline void set_free(struct range range)
{
	while (range_size(range)) {
		struct piece piece = piece_cut(&range);

		shared_set(&piece.row->free, piece.mask);
	}
}

bool bitmap_claim(struct range range)
{
	struct range rest = range;

	while (range_size(rest) && map_leaf(rest.start)) {
		struct range after = rest;
		struct piece piece = piece_cut(&after);
		uint64_t free = is_free(piece.row);

		if (~free & piece.mask ||
		    !shared_swap(&piece.row->free, free, free & ~piece.mask))
			break;
		rest = after;
	}
	if (likely(!range_size(rest))) {
		refresh(range, false);
		return true;
	}
	set_free((struct range){ range.start, rest.start });
	if (map_region(rest.start))
		rest.start += PAGE_BYTES;
	refresh((struct range){ range.start, rest.start }, true);
	return false;
}

void bitmap_release(struct range range)
{
	set_free(range);
	refresh(range, false);
}

/* The tree may have just grown taller, and its new levels are still empty. */
void bitmap_publish(struct range range)
{
	refresh(range, true);
	refresh(range_at(map_region(range.start)->start, PAGE_BYTES), true);
}
