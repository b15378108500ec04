/* SPDX-License-Identifier: MIT */
/* Seeded numbers that are the same on every target (SplitMix64). */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline uint32_t random_below(uint64_t *state, uint32_t bound)
{
	return (uint32_t)((random_next(state) >> 32) * bound >> 32);
}

/* From 2^low up to 2^high, each power of two as likely as the next. */
static inline uint32_t random_size(uint64_t *state, unsigned int low,
				   unsigned int high)
{
	uint32_t base = (uint32_t)1 << (low + random_below(state, high - low));

	return base + random_below(state, base);
}

#endif
