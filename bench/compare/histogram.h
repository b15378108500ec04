/* SPDX-License-Identifier: MIT */
/*
 * The file through which the stopwatch module reports. Every process of a run
 * maps it shared, so the counts survive exec, _exit() and SIGKILL.
 *
 * Times under 2 * BUCKET_STEPS ns have a bucket each. Above that, each power of
 * two has BUCKET_STEPS buckets, so a bucket is at most 3% wide.
 */
#ifndef COMPARE_HISTOGRAM_H
#define COMPARE_HISTOGRAM_H

#include <stddef.h>
#include <stdint.h>

#define HISTOGRAM_VARIABLE "TLSF_COMPARE_HISTOGRAMS"

#define BUCKET_STEP_BITS 5
#define BUCKET_STEPS (1 << BUCKET_STEP_BITS)
#define BUCKET_COUNT (32 * BUCKET_STEPS)
/* Threads take the lanes in turn, so that they seldom share a cache line. */
#define LANE_COUNT 16

/* CALL_NOTHING is the stopwatch started and stopped with no call between. */
enum call {
	CALL_MALLOC,
	CALL_CALLOC,
	CALL_REALLOC,
	CALL_FREE,
	CALL_NOTHING,
	CALL_COUNT
};

struct histogram {
	uint64_t max_ns;
	uint64_t buckets[BUCKET_COUNT];
};

struct histogram_file {
	struct histogram lanes[LANE_COUNT][CALL_COUNT];
	unsigned int lanes_taken;
};

static inline size_t bucket_of(uint64_t ns)
{
	int shift = 63 - __builtin_clzll(ns | BUCKET_STEPS) - BUCKET_STEP_BITS;
	size_t bucket = (size_t)shift * BUCKET_STEPS + (size_t)(ns >> shift);

	return bucket < BUCKET_COUNT ? bucket : BUCKET_COUNT - 1;
}

static inline uint64_t bucket_first_ns(size_t bucket)
{
	size_t shift = bucket < BUCKET_STEPS ? 0 : bucket / BUCKET_STEPS - 1;

	return (uint64_t)(bucket - shift * BUCKET_STEPS) << shift;
}

#endif
