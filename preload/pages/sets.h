/* SPDX-License-Identifier: MIT */
/*
 * Sets of pages, by which the layer above finds the lowest slab or area that
 * has room. A set is a tree of bitmaps with four levels: pages, rows, leaves
 * and groups of 64 leaves. A bit is set if the word below it is not 0, but for
 * changes that a thread is in the middle of.
 */
#ifndef PRELOAD_SETS_H
#define PRELOAD_SETS_H

#include "map.h"

void set_add(size_t set, uintptr_t page);

/* Returns whether @page was in @set: of racing callers, one gets true. */
bool set_remove(size_t set, uintptr_t page);

/* The first member at or after @from, or 0. @from is 0 for the very first. */
uintptr_t set_next(size_t set, uintptr_t from);

/* A quick look, before set_next(). */
static inline bool set_may_have_any(size_t set)
{
	return peek(first_region.set_groups[set]) ||
	       peek(first_region.is_not_alone);
}

#endif
