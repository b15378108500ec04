// SPDX-License-Identifier: MIT
/* Adds, removes and finds the members of sets of pages, without a lock. */
#include "sets.h"

#define LEVELS 4
#define LEVEL_BITS 6

/* The word of @level that has a bit for @page. */
static inline shared_t *level_word(struct region *region, size_t set,
				   size_t level, size_t page)
{
	if (level == 3)
		return &region->set_groups[set];
	if (level == 2)
		return &region->set_leaves[REGION_GROUPS - 1 -
					   page / LEAF_PAGES / 64][set];
	if (level == 1)
		return &region_leaf(region, page)->set_rows[set];
	return &region_leaf(region, page)
			->set_pages[page % LEAF_PAGES / ROW_PAGES][set];
}

static inline unsigned int level_position(size_t level, size_t page)
{
	return (page >> level * LEVEL_BITS) % 64;
}

static inline uint64_t level_bit(size_t level, size_t page)
{
	return (uint64_t)1 << level_position(level, page);
}

HOT_INLINE void mark_upwards(struct region *region, size_t set, size_t level,
			     size_t page)
{
#pragma GCC unroll 4
	for (; level < LEVELS; level++) {
		shared_t *word = level_word(region, set, level, page);

		if (!(shared_load(word) & level_bit(level, page)))
			shared_set(word, level_bit(level, page));
	}
}

/* A second look at each word keeps a racing set_add() from being hidden. */
HOT_INLINE void unmark_upwards(struct region *region, size_t set, size_t level,
			       size_t page)
{
#pragma GCC unroll 4
	for (; level + 1 < LEVELS; level++) {
		const shared_t *word = level_word(region, set, level, page);

		if (shared_load(word))
			return;
		shared_clear(level_word(region, set, level + 1, page),
			     level_bit(level + 1, page));
		if (unlikely(shared_load(word))) {
			mark_upwards(region, set, level + 1, page);
			return;
		}
	}
}

void set_add(size_t set, uintptr_t page)
{
	struct region *region = map_region(page);

	mark_upwards(region, set, 0, region_page(region, page));
}

bool set_remove(size_t set, uintptr_t page)
{
	struct region *region = map_region(page);
	size_t number = region_page(region, page);

	if (!shared_take_bit(level_word(region, set, 0, number),
			     level_position(0, number)))
		return false;
	unmark_upwards(region, set, 0, number);
	return true;
}

/* A slow set_add() may mark a word that has been emptied since. */
static NOINLINE size_t skip_dead_end(struct region *region, size_t set,
				     size_t level, size_t page)
{
	unmark_upwards(region, set, level, page);
	return round_up(page + 1, bit((level + 1) * LEVEL_BITS));
}

/* Moves @page down to a member and returns true, or else past a dead end. */
static inline bool descend(struct region *region, size_t set, size_t *page)
{
#pragma GCC unroll 4
	for (size_t level = LEVELS; level--;) {
		size_t shift = level * LEVEL_BITS;
		uint64_t bits =
			shared_load(level_word(region, set, level, *page)) >>
			level_position(level, *page);

		if (!bits) {
			*page = skip_dead_end(region, set, level, *page);
			return false;
		}
		*page = max_size(*page, ((*page >> shift) + first_one(bits))
						<< shift);
	}
	return true;
}

uintptr_t set_next(size_t set, uintptr_t from)
{
	struct region *region = from ? map_region(from) : &first_region;
	size_t page = from && region ? region_page(region, from) : 0;

	for (; region; region = region_next(region), page = 0) {
		while (page < REGION_PAGES) {
			if (descend(region, set, &page))
				return region_address(region, page);
		}
	}
	return 0;
}
