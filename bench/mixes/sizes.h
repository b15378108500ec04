/* SPDX-License-Identifier: MIT */
/* The distributions from which a job draws the sizes of its blocks. */
#ifndef MIXES_SIZES_H
#define MIXES_SIZES_H

#include "dice.h"

#define FEW_SIZES 4

enum shape {
	SHAPE_FIXED,
	SHAPE_FEW,
	SHAPE_NARROW, /* even, within a factor of two */
	SHAPE_WIDE,   /* as many blocks in each doubling as in the next */
	SHAPE_SKEWED, /* as many bytes in each: most blocks are small */
};

struct sizes {
	enum shape shape;
	uint32_t low, high, mean;
	uint32_t doublings;
	uint32_t few[FEW_SIZES];
};

/* Picks a distribution within the bounds. If they cross, @least wins. */
struct sizes sizes_pick(uint64_t *dice, uint32_t least, uint32_t most);

static inline uint32_t sizes_draw(const struct sizes *sizes, uint64_t *dice)
{
	uint32_t base = sizes->low;

	switch (sizes->shape) {
	case SHAPE_FIXED:
		return base;
	case SHAPE_FEW:
		return sizes->few[random_below(dice, FEW_SIZES)];
	case SHAPE_NARROW:
		return dice_between(dice, base, sizes->high);
	case SHAPE_WIDE:
		base <<= random_below(dice, sizes->doublings);
		break;
	case SHAPE_SKEWED:
		base <<= __builtin_ctzll(random_next(dice) |
					 1ULL << (sizes->doublings - 1));
		break;
	}
	return base + random_below(dice, base);
}

#endif
