/* SPDX-License-Identifier: MIT */
/* Counting and purging the free space inside slabs and areas. */
#ifndef PRELOAD_SWEEP_H
#define PRELOAD_SWEEP_H

#include "idle.h"

/* The peak of held memory that sweep_for_peak() has last seen. */
extern HIDDEN size_t swept_peak;

void sweep_for_peak(void);
void sweep_an_area(void);

/* A new peak takes fresh pages, so as much idle memory is purged. */
static inline void sweep_after_alloc(void)
{
	if (unlikely(peek(page_usage.peak_held) > peek(swept_peak) + MIB / 4))
		sweep_for_peak();
}

/* Thinned areas have an allowance of their own, like retained pages. */
static inline void sweep_after_free(void)
{
	if (unlikely(idle_exceeds(&idle_usage.thinned,
				  64 * MIB + peek(page_usage.held) / 16)))
		sweep_an_area();
}

/* These take time with the heap, and pass over busy areas. */
size_t sweep_free_bytes(void);
bool sweep_purge_all(void);

#endif
