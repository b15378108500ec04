/* SPDX-License-Identifier: MIT */
/*
 * The tree of summaries over a region's free bits. A node of level 0 sums up a
 * row, and one of a higher level sums up eight of the level below. The tree is
 * only as tall as the region's extent needs: two levels for 64 MiB, four for
 * 4 GiB.
 */
#ifndef PRELOAD_SUMMARY_H
#define PRELOAD_SUMMARY_H

#include "map.h"

#define FAN_OUT_BITS 3
#define FAN_OUT ((size_t)1 << FAN_OUT_BITS)
#define LEAF_LEVELS 2

/* Counts of free pages, which stop at SUMMARY_MAX: 4 GiB. */
struct summary {
	size_t head; /* At the start. */
	size_t longest;
	size_t tail; /* At the end. */
};

/* The bits of a node above its three counts number its versions. */
#define SUMMARY_BITS 18
#define SUMMARY_MAX (((size_t)1 << SUMMARY_BITS) - 1)
#define SUMMARY_VERSION ((uint64_t)1 << 3 * SUMMARY_BITS)

static inline struct summary summary_unpack(uint64_t node)
{
	return (struct summary){ node >> SUMMARY_BITS & SUMMARY_MAX,
				 node & SUMMARY_MAX,
				 node >> 2 * SUMMARY_BITS & SUMMARY_MAX };
}

static inline uint64_t summary_pack(struct summary summary)
{
	return min_size(summary.longest, SUMMARY_MAX) |
	       (uint64_t)min_size(summary.head, SUMMARY_MAX) << SUMMARY_BITS |
	       (uint64_t)min_size(summary.tail, SUMMARY_MAX)
		       << 2 * SUMMARY_BITS;
}

static inline size_t level_shift(size_t level)
{
	return highest_bit(ROW_PAGES) + level * FAN_OUT_BITS;
}

/* The level whose first eight nodes cover the extent. */
static inline size_t region_top_level(const struct region *region)
{
	size_t extent = (size_t)shared_load(&region->extent);

	return extent > 1 ? highest_bit(extent - 1) / FAN_OUT_BITS + 2 : 1;
}

/* The node of @level above @page. In the leaf's levels, the leaf exists. */
static inline shared_t *summary_node(struct region *region, size_t level,
				     size_t page)
{
	size_t below;

	if (level < LEAF_LEVELS)
		return &region_leaf(region, page)
				->summaries[level * LEAF_ROWS +
					    (page % LEAF_PAGES >>
					     level_shift(level))];
	below = REGION_LEAVES - (REGION_LEAVES >> (level - 2) * FAN_OUT_BITS);
	return &region->summaries[below / 7 * 8 + (page >> level_shift(level))];
}

static inline struct summary summary_of_row(uint64_t free)
{
	struct summary sum = { low_ones(free), 0, high_ones(free) };

	sum.longest = max_size(sum.head, sum.tail);

	/*
	 * Adding the lowest bit clears the lowest run, and sets the next bit.
	 */
	for (free &= free + 1; free;) {
		uint64_t carried = free + (free & -free);

		if (!carried)
			break;
		sum.longest = max_size(sum.longest,
				       first_one(carried) - first_one(free));
		free &= carried;
	}
	return sum;
}

static inline struct summary summary_of_nodes(const shared_t *nodes,
					      size_t pages_each)
{
	struct summary sum = { 0, 0, 0 };
	size_t whole = min_size(pages_each, SUMMARY_MAX);
	size_t unbroken = SIZE_MAX;

#pragma GCC unroll 8
	for (size_t i = 0; i < FAN_OUT; i++) {
		struct summary next = summary_unpack(shared_load(&nodes[i]));
		size_t all_free = -(size_t)(next.head == whole);

		sum.head += next.head & unbroken;
		unbroken &= all_free;
		sum.longest =
			max_size(sum.longest,
				 max_size(next.longest, sum.tail + next.head));
		sum.tail = (sum.tail & all_free) + next.tail;
	}
	return sum;
}

/* What the node of @level that starts at @page should hold now. */
HOT_INLINE uint64_t summary_compute(struct region *region, size_t level,
				    size_t page)
{
	struct leaf *leaf = region_leaf(region, page);

	if (level <= LEAF_LEVELS && !leaf)
		return 0;
	if (!level)
		return summary_pack(summary_of_row(shared_load(
			&leaf->rows[page % LEAF_PAGES / ROW_PAGES].free)));
	return summary_pack(
		summary_of_nodes(summary_node(region, level - 1, page),
				 bit(level_shift(level - 1))));
}

#endif
