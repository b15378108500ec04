/* SPDX-License-Identifier: MIT */
/*
 * Which pages are free: one bit each, for the whole process. Freeing sets bits,
 * so free neighbours are merged without any code.
 *
 * B1  Whoever clears a page's free bit has the page, and alone may change its
 *     other bits and its records, until it sets the bit again.
 * B2  Summaries match the bits, but for changes that a thread is in the middle
 *     of. So a search gives a hint, and only a claim gives the pages.
 */
#ifndef PRELOAD_BITMAP_H
#define PRELOAD_BITMAP_H

#include "map.h"

/* The lowest address that seems to have @size free bytes, or 0. */
uintptr_t bitmap_find(size_t size);

/*
 * Takes all of @range, or none. After a failure, the summaries above it are up
 * to date, so that a stopped thread cannot mislead the next search.
 */
bool bitmap_claim(struct range range);

void bitmap_release(struct range range);

/* Brings the summaries up to date with free bits that the caller has set. */
void bitmap_publish(struct range range);

#endif
