/* SPDX-License-Identifier: MIT */
/*
 * What stays resident. Freed pages are retained, to be used again without page
 * faults, up to an allowance. Beyond it they are purged, by the calls that
 * free. There is no clock and nothing is learned, since an idle program makes
 * no call in which to forget.
 */
#ifndef PRELOAD_RESIDENT_H
#define PRELOAD_RESIDENT_H

#include "rows.h"

/* A mapping is often sparse, so it is kept apart, and earns no allowance. */
struct page_usage {
	size_t held;	 /* In taken pages. */
	size_t retained; /* In pages that are free, dirty and not pinned. */
	size_t mappings; /* In blocks that have their own. */
	size_t peak_held;
	size_t peak_used; /* Held, and in mappings. */
};

extern HIDDEN struct page_usage page_usage;

static inline size_t page_usage_now(void)
{
	return peek(page_usage.held) + peek(page_usage.mappings);
}

/* The caller has claimed @range for use. */
void resident_note_taken(struct range range);

/* The caller is about to release @range, and then to call resident_trim(). */
void resident_note_freed(struct range range);

/* A block with its own mapping went from @old_size to @size bytes. */
void resident_note_mapping(size_t old_size, size_t size);

/* Purges what is over the allowance, in proportion to the bytes just @freed. */
void resident_trim(size_t freed);

/* Purges a @range that was just freed, whatever the allowance. */
void resident_drop(struct range range);

/* For malloc_trim(). Returns whether anything went back to the system. */
bool resident_purge_all(size_t keep);

/* Unmaps the free pages. Returns whether there were any. */
bool resident_unmap_all(void);

/* The same, if that would let @size bytes be mapped. */
bool resident_make_way(size_t size);

#endif
