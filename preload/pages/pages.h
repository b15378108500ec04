/* SPDX-License-Identifier: MIT */
/*
 * Runs of pages, for slabs, areas and large blocks. A run goes at the lowest
 * address that has room, whichever thread asks. Sizes are in bytes, and whole
 * pages.
 */
#ifndef PRELOAD_PAGES_H
#define PRELOAD_PAGES_H

#include "rows.h"

/*
 * Takes @least bytes at a multiple of @align, and up to @most where the pages
 * after them are free. Empty on failure. Pages that pass is_clean() are zeros.
 */
struct range pages_take(size_t least, size_t most, size_t align);

/* Takes exactly @range, to extend the run before it. */
bool pages_take_at(struct range range);

void pages_give(struct range range);

/* What would have held every run so far, if it were mapped from the start. */
size_t pages_high_water(void);

#endif
