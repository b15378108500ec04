/* SPDX-License-Identifier: MIT */
/*
 * Size classes: the two levels of TLSF, flattened into one index. Each power
 * of two is cut into CLASS_STEPS equal steps, and below 2 * CLASS_STEPS grains
 * every size has a class of its own.
 */
#ifndef TLSF_CLASS_H
#define TLSF_CLASS_H

#include "block.h"

/* A microcontroller cannot spare the table that 32 steps need. */
#define CLASS_BITS (WORD_BITS == 64 ? 5 : 3)
#define CLASS_STEPS ((size_t)1 << CLASS_BITS)
#define CLASS_GRAIN (BLOCK_ALIGN < 8 ? 8 : BLOCK_ALIGN)

/* No block falls in a class below this, so the table starts here. */
#define CLASS_FIRST (BLOCK_MIN > CLASS_GRAIN ? 2 : 1)

/* Enough for any size below BLOCK_LIMIT, since a grain is at least 2^3. */
#define CLASS_COUNT ((BLOCK_SIZE_BITS - 2 - CLASS_BITS) * CLASS_STEPS)
#define CLASS_WORDS ((CLASS_COUNT + WORD_BITS - 1) / WORD_BITS)

/*
 * Blocks below this size take short cuts, since those of one class are alike.
 * On 32 bits so few are that the test would only lengthen the worst call.
 */
#define CLASS_EXACT_LIMIT (2 * CLASS_STEPS * CLASS_GRAIN)

_Static_assert(2 * CLASS_STEPS <= WORD_BITS, "one word maps the exact classes");

static inline bool class_is_exact(size_t size)
{
	return WORD_BITS == 64 && size < CLASS_EXACT_LIMIT;
}

/* The class that lists blocks of @size. */
static inline size_t class_of(size_t size)
{
	size_t grains = size / CLASS_GRAIN;
	size_t shift = highest_bit(grains | CLASS_STEPS) - CLASS_BITS;

	return shift * CLASS_STEPS + (grains >> shift);
}

#endif
