/* SPDX-License-Identifier: MIT */
/* How much larger than its size a block that realloc() handles may be. */
#ifndef PRELOAD_HEADROOM_H
#define PRELOAD_HEADROOM_H

#include "bins.h"
#include "request.h"

/* Growing in small steps is linear only if each move makes room for more. */
static inline size_t with_headroom(size_t usable, size_t size)
{
	size_t share = usable < SMALL_MAX ? 2 : 4;
	size_t roomy = usable + usable / share;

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
