/* SPDX-License-Identifier: MIT */
/* realloc() of any block. */
#ifndef PRELOAD_RESIZE_H
#define PRELOAD_RESIZE_H

#include "blocks/headroom.h"

/* @size is not 0. */
__attribute__((nonnull)) void *resize_block(void *ptr, size_t size);

#endif
