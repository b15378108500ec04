/* SPDX-License-Identifier: MIT */
/*
 * The random choices that recipes are made of. They use integers only, and no
 * expression may draw twice, as C leaves the order open: a seed must mean the
 * same with every compiler.
 */
#ifndef MIXES_DICE_H
#define MIXES_DICE_H

#include <stdbool.h>

#include "tests/support/random.h"

static inline uint64_t clamp(uint64_t value, uint64_t low, uint64_t high)
{
	if (value > high)
		value = high;
	return value < low ? low : value;
}

static inline bool dice_chance(uint64_t *dice, uint32_t percent)
{
	return random_below(dice, 100) < percent;
}

/* From @low to @high inclusive, all equally likely. */
static inline uint32_t dice_between(uint64_t *dice, uint32_t low, uint32_t high)
{
	return low + random_below(dice, high - low + 1);
}

/* From @low to @high inclusive, each doubling as likely as the next. */
static inline uint32_t dice_scale(uint64_t *dice, uint32_t low, uint32_t high)
{
	uint32_t doublings, base, value;

	if (high <= low)
		return low;
	doublings = 32 - __builtin_clz(high / low);
	do {
		base = low << random_below(dice, doublings);
		value = base + random_below(dice, base);
	} while (value > high);
	return value;
}

#endif
