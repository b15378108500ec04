/* SPDX-License-Identifier: MIT */
/* realloc() of any block, into the shared heap. */
#ifndef PRELOAD_RESIZE_H
#define PRELOAD_RESIZE_H

#include "blocks/headroom.h"

/* @size is not 0. */
__attribute__((nonnull)) void *shared_heap_resize(void *ptr, size_t size);

/* The same, but the caller has yet to call monitor_call(). */
__attribute__((nonnull)) void *shared_heap_try_resize(void *ptr, size_t size);

#endif
