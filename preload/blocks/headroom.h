/* SPDX-License-Identifier: MIT */
/* How much larger than its size a block that realloc() handles may be. */
#ifndef PRELOAD_HEADROOM_H
#define PRELOAD_HEADROOM_H

#include "area.h"
#include "request.h"

/*
 * Growing in small steps is linear only if each move makes room for more: half
 * for a small block, and a quarter, or an eighth in an area, where the room is
 * most likely to be resident.
 */
static inline size_t with_headroom(size_t usable, size_t size)
{
	bool in_area = usable > SLAB_MAX && usable < AREA_BLOCK_MAX;
	size_t roomy =
		usable + (usable >> (1 + (usable >= SMALL_MAX) + in_area));

	return size > usable && roomy < REQUEST_LIMIT / 2 ?
		       max_size(size, roomy) :
		       size;
}

/*
 * Whether a block with @usable bytes stays as it is when resized to @size. The
 * slack allowed is more than the headroom, or growing would take that away.
 */
static inline bool size_still_suits(size_t usable, size_t size)
{
	return usable - size <= usable / 3 + min_size(usable / 4 + 32, 256) &&
	       size <= usable;
}

#endif
