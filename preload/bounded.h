/* SPDX-License-Identifier: MIT */
/*
 * The calls of a thread that has a pool of its own. Neither they nor anything
 * that they call has a loop, a retry or a call into libc, which tlsf-bound(1)
 * proves from the machine code. It leaves out only what has one of these names:
 *
 *   outgrown_*     a request that does not fit, or a pool that is watched
 *   shared_heap_*  what threads without a pool call instead
 *   bulk_*         copying and zeroing
 */
#ifndef PRELOAD_BOUNDED_H
#define PRELOAD_BOUNDED_H

#include "thread/owner.h"

void *bounded_malloc(size_t size, struct owner *owner);
void *bounded_calloc(size_t size, struct owner *owner);

/* @align is a power of two. */
void *bounded_aligned(size_t align, size_t size, struct owner *owner);

/* @size is not 0. */
void *bounded_resize(void *ptr, size_t size, struct owner *owner);

void bounded_free(void *ptr, struct owner *owner);

/*
 * For a block of a slab or an area that the inline path has found to be live.
 */
void bounded_free_shared(void *ptr, struct owner *owner);

#endif
