/* SPDX-License-Identifier: MIT */
/*
 * A huge block is a mapping of its own, with no header. The map's record of its
 * first address holds its size.
 */
#ifndef PRELOAD_HUGE_H
#define PRELOAD_HUGE_H

#include "map.h"

/* Values of a record's bin, beyond those of slabs. */
#define BIN_HUGE 0x100
#define BIN_HUGE_FREED 0x101

struct huge_usage {
	size_t blocks;
	size_t bytes;
};

extern HIDDEN struct huge_usage huge_usage;

/* Whether a request is better off with a mapping. @growing: by realloc. */
bool huge_suits(size_t size, bool growing);

/* memset() to zero in a pool block, but a huge, sparse stretch is dropped. */
void huge_clear(char *start, size_t size);

/* Zeroed memory, or NULL. */
void *huge_alloc(size_t size, size_t align);

/* NULL, with the block as it was, if the kernel will not. */
void *huge_resize(struct slab *record, size_t size);

void huge_free(struct slab *record);

#endif
