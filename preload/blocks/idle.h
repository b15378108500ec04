/* SPDX-License-Identifier: MIT */
/*
 * Memory that lies idle inside slabs and areas, because a few blocks survive
 * there. Slabs and areas say when they thin out. Their free space then serves
 * small blocks of other sizes if it can, and is purged when it adds up.
 */
#ifndef PRELOAD_IDLE_H
#define PRELOAD_IDLE_H

#include "../pages/resident.h"
#include "bins.h"

/* Either may be briefly negative, as threads count after the event. */
struct idle_usage {
	size_t sparse;	/* Slabs and areas that are more than half free. */
	size_t thinned; /* The areas in SET_THINNED_AREAS. */
};

extern HIDDEN struct idle_usage idle_usage;

static inline bool idle_exceeds(const size_t *counter, size_t bytes)
{
	return (ptrdiff_t)peek(*counter) > (ptrdiff_t)bytes;
}

/*
 * Whether small blocks should come from areas rather than from new slabs. That
 * fills sparse areas, and survivors there will not pin a page to one size.
 */
static inline bool idle_forbids_slabs(void)
{
	return idle_exceeds(&idle_usage.sparse,
			    max_size(2 * MIB, peek(page_usage.held) / 3));
}

#endif
