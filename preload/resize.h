/* SPDX-License-Identifier: MIT */
#ifndef PRELOAD_RESIZE_H
#define PRELOAD_RESIZE_H

#include "base.h"

/* Whether a block with @usable bytes stays as it is when resized to @size. */
static inline bool size_still_suits(size_t usable, size_t size)
{
	return size <= usable &&
	       (size >= usable / 2 || usable <= 4 * BLOCK_ALIGN);
}

/* realloc() of any block, to a size other than 0. */
void *resize_block(void *ptr, size_t size);

#endif
