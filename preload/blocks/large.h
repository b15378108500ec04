/* SPDX-License-Identifier: MIT */
/*
 * Blocks that are too large for an area. Each is a run of pages, or else has a
 * mapping of its own, which the kernel can move without copying. Neither has a
 * header: the record of the first page holds the size.
 */
#ifndef PRELOAD_LARGE_H
#define PRELOAD_LARGE_H

#include "bins.h"
#include "request.h"

struct mapping_usage {
	size_t blocks;
	size_t peak_blocks;
	size_t peak_bytes;
};

extern HIDDEN struct mapping_usage mapping_usage;

/* Where the block starts, or started, that the page at @address has. */
static inline uintptr_t large_start(uintptr_t address)
{
	return round_down(address, PAGE_BYTES) +
	       map_page(address)->offset * KIB;
}

static inline size_t large_size(uintptr_t address)
{
	return (size_t)map_page(address)->size;
}

void *large_alloc(const struct request *request);
void large_free(void *ptr);
void large_copy(char *to, const char *from, size_t size);

/*
 * Resizes without copying. NULL, with the block as it was, if that cannot be
 * done.
 */
void *large_resize(void *ptr, size_t size);

#endif
