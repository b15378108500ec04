/* SPDX-License-Identifier: MIT */
/*
 * The calls of the shared heap, where the cache cannot help. They have no
 * bound, and tlsf-bound(1) knows by their names to leave them out.
 */
#ifndef PRELOAD_SHARED_HEAP_H
#define PRELOAD_SHARED_HEAP_H

#include "blocks/request.h"

/* NULL, with errno set, only after everything has been tried. */
void *shared_heap_alloc(const struct request *request);
void *shared_heap_malloc(size_t size);

/* The same, but the caller has yet to call monitor_call(). */
void *shared_heap_try(const struct request *request);

/* @align is a power of two. */
void *shared_heap_aligned(size_t align, size_t size);

void shared_heap_free(void *ptr);

/* For a pointer that the inline path has found to be live. */
void shared_heap_free_object(void *ptr, size_t bin);
void shared_heap_free_block(void *ptr, uint64_t tag);

size_t shared_heap_usable(void *ptr);

/* What libc says, which an owner has in its record instead. */
size_t shared_heap_page_size(void);
int *shared_heap_errno(void);

#endif
