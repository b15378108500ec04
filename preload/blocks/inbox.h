/* SPDX-License-Identifier: MIT */
/*
 * The inbox of a thread's own pool is one word. Senders push blocks onto a list
 * and count them, in one compare-and-swap.
 *
 *   | offset of the newest block | orphan | count |
 *                 31                  1       32     bits
 *
 * The owner never empties the word. It remembers the count that it saw last,
 * and so knows how many blocks at the front of the list are new. Senders copy
 * the newest block's address but never follow it, so that block may be freed.
 *
 * In an orphan the count is of the blocks that are still live, and falls.
 */
#ifndef PRELOAD_INBOX_H
#define PRELOAD_INBOX_H

#include "marks.h"

#define INBOX_ORPHAN ((uint64_t)1 << 32)
#define INBOX_OFFSET_SHIFT 33

static inline uint32_t inbox_count(uint64_t word)
{
	return (uint32_t)word;
}

static inline struct object *inbox_newest(const void *pool, uint64_t word)
{
	return (struct object *)((uintptr_t)pool +
				 (size_t)(word >> INBOX_OFFSET_SHIFT) *
					 BLOCK_ALIGN);
}

/* What @word becomes when @object is pushed. */
static inline uint64_t inbox_with(const void *pool, uint64_t word,
				  const struct object *object)
{
	uint64_t offset = block_distance(pool, object) / BLOCK_ALIGN;

	return offset << INBOX_OFFSET_SHIFT | (uint32_t)(inbox_count(word) + 1);
}

#endif
