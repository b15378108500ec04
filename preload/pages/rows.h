/* SPDX-License-Identifier: MIT */
/* Reading the bitmaps by ranges of pages, a row at a time. */
#ifndef PRELOAD_ROWS_H
#define PRELOAD_ROWS_H

#include "map.h"

/* The pages of a range that are in one row. */
struct piece {
	struct row *row;
	uint64_t mask;
	size_t bytes;
};

static inline unsigned int row_position(uintptr_t address)
{
	return address / PAGE_BYTES % ROW_PAGES;
}

/* Takes the first piece off @range, which is whole pages and not empty. */
static inline struct piece piece_cut(struct range *range)
{
	uintptr_t start = range->start;
	size_t bytes =
		min_size(range_size(*range), ROW_BYTES - start % ROW_BYTES);

	range->start += bytes;
	return (struct piece){ map_row(start),
			       ones(bytes / PAGE_BYTES) << row_position(start),
			       bytes };
}

/* The bytes of those pages of @piece that are among @pages. */
static inline size_t piece_bytes(struct piece piece, uint64_t pages)
{
	pages &= piece.mask;
	if (pages == piece.mask)
		return piece.bytes;
	return pages ? (size_t)__builtin_popcountll(pages) * PAGE_BYTES : 0;
}

/* Picks some of a row's pages. A stretch is adjacent pages that pass. */
typedef uint64_t page_test(const struct row *row);

static inline uint64_t is_free(const struct row *row)
{
	return shared_load(&row->free);
}

static inline uint64_t is_mapped(const struct row *row)
{
	return shared_load(&row->mapped);
}

static inline uint64_t is_unmapped(const struct row *row)
{
	return ~is_mapped(row);
}

static inline uint64_t is_dirty(const struct row *row)
{
	return shared_load(&row->dirty);
}

static inline uint64_t is_clean(const struct row *row)
{
	return ~is_dirty(row);
}

static inline uint64_t is_unpinned(const struct row *row)
{
	return ~shared_load(&row->pinned);
}

static inline uint64_t is_open(const struct row *row)
{
	return shared_load(&row->open);
}

static inline uint64_t is_free_and_mapped(const struct row *row)
{
	return is_free(row) & is_mapped(row);
}

static inline uint64_t is_free_and_unmapped(const struct row *row)
{
	return is_free(row) & is_unmapped(row);
}

static inline uint64_t is_mapped_and_unpinned(const struct row *row)
{
	return is_mapped(row) & is_unpinned(row);
}

/* Those pages of the row at @address that pass. None if it has no leaf. */
static inline uint64_t row_test(uintptr_t address, page_test *test)
{
	return map_leaf(address) ? test(map_row(address)) : 0;
}

static inline bool page_passes(uintptr_t address, page_test *test)
{
	return row_test(address, test) >> row_position(address) & 1;
}

/* The bytes from @start on that pass, up to @most. */
static inline size_t stretch_after(uintptr_t start, size_t most,
				   page_test *test)
{
	size_t size = 0, more;

	do {
		uintptr_t at = start + size;

		more = low_ones(row_test(at, test) >> row_position(at));
		size += more * PAGE_BYTES;
	} while (more && size < most && !((start + size) % ROW_BYTES));
	return min_size(size, most);
}

static inline bool range_is_mapped(struct range range)
{
	return stretch_after(range.start, range_size(range), is_mapped) ==
	       range_size(range);
}

/* The bytes just before @end that pass, up to @most. */
size_t stretch_before(uintptr_t end, size_t most, page_test *test);

/*
 * The first stretch at or after @from, cut to @most bytes. 0 stands for the
 * start of the map. Empty if there is none. Takes time with the heap.
 */
struct range stretch_next(uintptr_t from, size_t most, page_test *test);

/* Calls @visit for every stretch, and returns whether any call said true. */
bool stretch_visit(page_test *test,
		   bool (*visit)(struct range stretch, void *context),
		   void *context);

#endif
