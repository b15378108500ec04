// SPDX-License-Identifier: MIT
/* Picks a distribution of sizes such as a program might have. */
#include "sizes.h"

#include "block.h"

/* Programs ask for structures, for powers of two, and for any length. */
static uint32_t pick_size(uint64_t *dice, uint32_t least, uint32_t most)
{
	uint32_t size = dice_scale(dice, least, most);
	uint32_t kind = random_below(dice, 4);

	if (kind == 0)
		size = 1U << (31 - __builtin_clz(size));
	else if (kind != 1)
		size -= size % 8;
	return size < least ? least : size;
}

/* Half of the jobs start among small objects, and a fifth among big buffers. */
static uint32_t pick_low(uint64_t *dice, uint32_t least, uint32_t most)
{
	uint32_t band = random_below(dice, 10);

	if (band < 5)
		return pick_size(dice, least, clamp(least * 32, least, most));
	if (band < 8)
		return pick_size(dice, clamp(least * 32, least, most),
				 clamp(least * 4096ULL, least, most));
	return pick_size(dice, clamp(least * 4096ULL, least, most / 16), most);
}

static void pick_few(struct sizes *sizes, uint64_t *dice, uint32_t most)
{
	int i;

	most = clamp(sizes->low * 32ULL, sizes->low, most);
	sizes->mean = 0;
	for (i = 0; i < FEW_SIZES; i++) {
		uint32_t size = sizes->low;

		if (i)
			size = pick_size(dice, sizes->low, most);
		if (size > sizes->high)
			sizes->high = size;
		sizes->few[i] = size;
		sizes->mean += size / FEW_SIZES;
	}
}

static void pick_range(struct sizes *sizes, uint64_t *dice, uint32_t most)
{
	uint32_t room = 31 - __builtin_clz(most / sizes->low);

	sizes->doublings = dice_between(dice, 2, room);
	sizes->high = sizes->low << sizes->doublings;
	if (sizes->shape == SHAPE_WIDE)
		sizes->mean = (sizes->high - sizes->low) / sizes->doublings;
	else
		sizes->mean = sizes->low * (sizes->doublings + 1) / 2;
	sizes->mean += sizes->mean / 2;
}

struct sizes sizes_pick(uint64_t *dice, uint32_t least, uint32_t most)
{
	struct sizes sizes = { .shape = random_below(dice, SHAPE_SKEWED + 1) };

	most = clamp(most, least, UINT32_MAX);
	sizes.low = sizes.high = sizes.mean = pick_low(dice, least, most);
	if (sizes.shape > SHAPE_NARROW && most / sizes.low < 4)
		sizes.shape = SHAPE_NARROW;

	if (sizes.shape == SHAPE_FEW) {
		pick_few(&sizes, dice, most);
	} else if (sizes.shape == SHAPE_NARROW) {
		sizes.high += dice_between(dice, sizes.low / 8, sizes.low);
		sizes.high = clamp(sizes.high, sizes.low, most);
		sizes.mean = (sizes.low + sizes.high) / 2;
	} else if (sizes.shape != SHAPE_FIXED) {
		pick_range(&sizes, dice, most);
	}
	return sizes;
}
