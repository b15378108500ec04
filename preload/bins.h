/* SPDX-License-Identifier: MIT */
/*
 * The sizes that threads cache: steps of 16 bytes up to 256, then eight to each
 * power of two. Up to SMALL_MAX they are cut from slabs, and up to SLAB_MAX
 * once a thread has asked for the size often. Beyond that they are pool blocks.
 */
#ifndef PRELOAD_BINS_H
#define PRELOAD_BINS_H

#include "base.h"

#define BIN_STEP 16
#define SMALL_MAX KIB
#define SLAB_MAX (8 * KIB)
#define CACHED_MAX (32 * KIB)

/* Bin 0 is for blocks that are never cached. */
#define NO_BIN 0
#define SLAB_BINS 57
#define BINS 73

/* All NO_BIN until bins_start(), which sends the first call the slow way. */
extern HIDDEN uint8_t bin_table[CACHED_MAX / BIN_STEP + 1];

/* @size is at most CACHED_MAX. */
static inline size_t bin_for(size_t size)
{
	return bin_table[(size + BIN_STEP - 1) / BIN_STEP];
}

static inline size_t bin_size(size_t bin)
{
	return bin < 8 ? bin * BIN_STEP : (8 + bin % 8) * 8 << bin / 8;
}

static inline void bins_start(void)
{
	size_t index = 0;

	for (size_t bin = 1; bin < BINS; bin++) {
		while (index <= bin_size(bin) / BIN_STEP)
			bin_table[index++] = (uint8_t)bin;
	}
}

#endif
