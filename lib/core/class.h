/* SPDX-License-Identifier: MIT */
/*
 * Size classes: the two levels of TLSF, flattened into one index. Each power
 * of two is cut into CLASS_STEPS equal steps, and below 2 * CLASS_STEPS grains
 * every size has a class of its own.
 *
 * On 32 bits the worst call and the size of the table count for most. With four
 * steps the bitmap is four words, and with a grain of one byte no block is so
 * small that class_of() has to allow for it.
 */
#ifndef TLSF_CLASS_H
#define TLSF_CLASS_H

#include "block.h"

/* No block falls in a class below CLASS_FIRST, so the table starts there. */
#if WORD_BITS == 64
#ifndef CLASS_BITS_64
#define CLASS_BITS_64 5
#endif
#define CLASS_BITS CLASS_BITS_64
#define CLASS_GRAIN BLOCK_ALIGN
#define CLASS_FIRST (BLOCK_MIN > CLASS_GRAIN ? 2 : 1)
#else
#define CLASS_BITS 2
#define CLASS_GRAIN 1
#define CLASS_FIRST 12
#endif

#define CLASS_STEPS ((size_t)1 << CLASS_BITS)

/* The class of BLOCK_LIMIT. No block has it, but a search may start there. */
#define CLASS_COUNT                                                        \
	((BLOCK_SIZE_BITS - __builtin_ctz(CLASS_GRAIN) - CLASS_BITS + 1) * \
	 CLASS_STEPS)
#define CLASS_WORDS (CLASS_COUNT / WORD_BITS + 1)

/* Blocks below this size take short cuts, since a class's are all alike. */
#define CLASS_EXACT_LIMIT (2 * CLASS_STEPS * CLASS_GRAIN)

/* The short cuts need those classes to fill one word of the bitmap. */
static inline bool class_is_exact(size_t size)
{
	return 2 * CLASS_STEPS == WORD_BITS && BLOCK_MIN < CLASS_EXACT_LIMIT &&
	       size < CLASS_EXACT_LIMIT;
}

/* The class that lists blocks of @size, which is at least BLOCK_MIN. */
static inline size_t class_of(size_t size)
{
	size_t grains = size / CLASS_GRAIN;
	size_t least = BLOCK_MIN / CLASS_GRAIN < CLASS_STEPS ? CLASS_STEPS : 0;
	size_t shift = highest_bit(grains | least) - CLASS_BITS;

	return shift * CLASS_STEPS + (grains >> shift);
}

/* The smallest size that the class @index lists. */
static inline size_t class_least(size_t index)
{
	size_t shift = max_size(index / CLASS_STEPS, 1) - 1;

	return (index - shift * CLASS_STEPS) * CLASS_GRAIN << shift;
}

#endif
