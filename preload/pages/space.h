/* SPDX-License-Identifier: MIT */
/*
 * The address space of the pages. A page is open if blocks may be placed in it,
 * and an open page is mapped only when someone takes it. So placement knows
 * nothing of mappings (P4), and unmapping free pages leaves them free.
 *
 * Pages open upwards from the origin. Nothing keeps the program from mapping
 * something there. If it has, all unmapped pages are closed, and the kernel is
 * asked where there is room instead.
 */
#ifndef PRELOAD_SPACE_H
#define PRELOAD_SPACE_H

#include "../os/system.h"
#include "rows.h"

/* Only threads that race to map the same addresses need more than two. */
#define OPENINGS_MOST 64

/* Opens more pages, for a run of @size. False if the system has no room. */
bool space_open(size_t size);

/* Whether every open page has followed on from the origin. */
bool space_is_contiguous(void);

/* How much to map at @start for a run of @size: small runs share a call. */
size_t space_step(uintptr_t start, size_t size);

/* Maps what is not mapped of a claimed @range. On failure, gives it up. */
enum map_result space_map(struct range range);

/* Unmaps a claimed @range of whole system pages. */
bool space_unmap(struct range range);

/* Closes the unmapped pages that lie below mapped ones. */
void space_close_gaps(void);

#endif
