// SPDX-License-Identifier: MIT
/* Fills in the tables of the bins. */
#include "bins.h"

uint8_t bin_table[MEDIUM_MAX / BIN_STEP + 1] SELDOM_WRITTEN;
struct bin_shape bin_shapes[BINS] SELDOM_WRITTEN;

/*
 * A medium bin that has slabs is the most cache lines that fit so many times.
 */
static uint32_t size_after(uint32_t size)
{
	if (size < SMALL_MAX)
		return size + (size < 256 ? BIN_STEP : 2 * BIN_STEP);
	if (size < SLAB_MAX)
		return round_down(PAGE_BYTES / (PAGE_BYTES / size - 1),
				  CACHE_LINE);
	return size + bit(highest_bit(size)) / 8;
}

void bins_start(void)
{
	size_t index = 0;

	for (size_t bin = 1; bin < BINS; bin++) {
		struct bin_shape *shape = &bin_shapes[bin];
		uint32_t size = size_after(shape[-1].size);

		*shape = (struct bin_shape){ UINT32_MAX / size + 2,
					     (uint16_t)size,
					     (uint16_t)(PAGE_BYTES / size) };
		while (index <= size / BIN_STEP)
			bin_table[index++] = (uint8_t)bin;
	}
}
