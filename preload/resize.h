/* SPDX-License-Identifier: MIT */
#ifndef PRELOAD_RESIZE_H
#define PRELOAD_RESIZE_H

#include "bins.h"
#include "request.h"

/* Whether a block with @usable bytes stays as it is when resized to @size. */
static inline bool size_still_suits(size_t usable, size_t size)
{
	return size <= usable &&
	       (size >= usable / 2 || usable <= 4 * BLOCK_ALIGN);
}

/* Growing in small steps is linear only if each move makes room for more. */
static inline size_t with_headroom(size_t usable, size_t size)
{
	size_t roomy = usable + usable / (usable < CACHED_MAX ? 2 : 4);

	return size > usable && roomy < REQUEST_LIMIT / 2 ?
		       max_size(size, roomy) :
		       size;
}

/* realloc() of any block, to a size other than 0. */
void *resize_block(void *ptr, size_t size);

#endif
