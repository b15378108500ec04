/* SPDX-License-Identifier: MIT */
/*
 * The bitmap that finds a list in use without a walk.
 *
 * I5  A bit of map[] is set exactly when its list holds a block. Where a pool
 *     keeps a top, a bit of it is set exactly when its word of map[] is not 0.
 *     Bit 0 of top means nothing: searches only go up, so the exact classes
 *     are spared its upkeep.
 */
#ifndef TLSF_BITMAP_H
#define TLSF_BITMAP_H

#include "pool.h"

/* A class, as the bitmap sees it. */
struct place {
	size_t word;
	size_t bit;
};

static inline struct place place_of(size_t index)
{
	return (struct place){ index / WORD_BITS, index % WORD_BITS };
}

static inline size_t place_class(struct place place)
{
	return place.word * WORD_BITS + place.bit;
}

/*
 * These four hide the order of the classes in a word. A Cortex-M scans from the
 * highest bit and x86-64 from the lowest, so that is where the first one goes.
 */
#define BITMAP_DESCENDS (WORD_BITS == 32)

_Static_assert(!BITMAP_DESCENDS || CLASS_EXACT_LIMIT <= BLOCK_MIN,
	       "the short cuts for exact classes take the lowest bit first");

static inline size_t bitmap_bit(size_t position)
{
	return BITMAP_DESCENDS ? bit(WORD_BITS - 1) >> position : bit(position);
}

/* Drops the first @count classes, and moves the others up. */
static inline size_t bitmap_skip(size_t bits, size_t count)
{
	return BITMAP_DESCENDS ? bits << count : bits >> count;
}

/* @bits is not 0. */
static inline size_t bitmap_first(size_t bits)
{
	return BITMAP_DESCENDS ? (size_t)__builtin_clzl(bits) :
				 lowest_bit(bits);
}

/* @bits is not 0. */
static inline size_t bitmap_last(size_t bits)
{
	return BITMAP_DESCENDS ? WORD_BITS - 1 - lowest_bit(bits) :
				 highest_bit(bits);
}

HOT_INLINE void bitmap_set(struct pool *pool, struct place place)
{
	pool->map[place.word] |= bitmap_bit(place.bit);
	if (POOL_KEEPS_TOP)
		pool->top |= bit(place.word);
}

/* Clears the bit at @place if @emptied is 1, without a branch. */
HOT_INLINE void bitmap_clear(struct pool *pool, struct place place,
			     size_t emptied)
{
	pool->map[place.word] &= ~(emptied * bitmap_bit(place.bit));
	if (POOL_KEEPS_TOP)
		pool->top ^= (size_t)!pool->map[place.word] << place.word;
}

/* Moves @place to the first set bit of @word, if it has one. */
HOT_INLINE bool bitmap_enter(const struct pool *pool, struct place *place,
			     size_t word)
{
	if (!pool->map[word])
		return false;
	*place = (struct place){ word, bitmap_first(pool->map[word]) };
	return true;
}

/* Moves @place to the first set bit in a later word, if there is one. */
HOT_INLINE bool bitmap_find_past(const struct pool *pool, struct place *place)
{
	size_t words;

	if (!POOL_KEEPS_TOP)
		return bitmap_enter(pool, place, place->word + 1) ||
		       bitmap_enter(pool, place, place->word + 2) ||
		       bitmap_enter(pool, place, place->word + 3);
	words = pool->top & (~(size_t)1 << place->word);
	if (!words)
		return false;
	place->word = lowest_bit(words);
	place->bit = bitmap_first(pool->map[place->word]);
	return true;
}

_Static_assert(POOL_KEEPS_TOP || CLASS_WORDS == 4, "three words can follow");

/* The last word that has a bit set, or 0. */
static inline size_t bitmap_last_word(const struct pool *pool)
{
	if (POOL_KEEPS_TOP)
		return highest_bit(pool->top | 1);
	return pool->map[3] ? 3 : pool->map[2] ? 2 : !!pool->map[1];
}

#endif
