// SPDX-License-Identifier: MIT
#include "sizing.h"

#include <unistd.h>

#define GRAIN 16

static uint64_t round_up(uint64_t size)
{
	return (size + GRAIN - 1) / GRAIN * GRAIN;
}

static size_t precision_at(size_t size)
{
	return size / 1024 > GRAIN ? size / 1024 / GRAIN * GRAIN : GRAIN;
}

/* A replay may touch all of its pool. */
static size_t machine_limit(void)
{
	uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize();

	return memory < SIZE_MAX / 2 ? memory : SIZE_MAX / 2;
}

static size_t limit_for(const struct contender *contender)
{
	size_t limit = machine_limit();

	if (limit > contender->most_pool)
		limit = contender->most_pool;
	return limit / GRAIN * GRAIN;
}

const char *size_obstacle(const struct contender *contender)
{
	if (contender->most_pool < machine_limit())
		return "needs a larger pool than it supports";
	return "needs a pool larger than this machine's memory";
}

size_t size_serving(struct stage *stage, const struct contender *contender,
		    uint64_t first)
{
	size_t limit = limit_for(contender);

	/* Checked here, since on a 32-bit machine they may not fit a size_t. */
	if (stage->script->peak_bytes >= limit ||
	    UINT64_C(1) << stage->script->largest_shift >= limit)
		return 0;
	for (uint64_t size = round_up(first + 1); size < limit;
	     size = round_up(size + size / 4))
		if (replay(stage, contender, size))
			return size;
	return replay(stage, contender, limit) ? limit : 0;
}

size_t size_smallest(struct stage *stage, const struct contender *contender)
{
	uint64_t peak = stage->script->peak_bytes;
	size_t serves = size_serving(stage, contender, peak + peak / 4);
	size_t fails = peak / GRAIN * GRAIN;

	while (serves && serves - fails > precision_at(serves)) {
		size_t middle = fails + (serves - fails) / 2 / GRAIN * GRAIN;

		if (replay(stage, contender, middle))
			serves = middle;
		else
			fails = middle;
	}
	return serves;
}

/* Returns the largest of the sizes to check that fails, or 0. */
static size_t failure_from(struct stage *stage,
			   const struct contender *contender, size_t size)
{
	for (uint64_t i = STEADY_CHECKS + 1; i--;) {
		uint64_t above = (uint64_t)size * STEADY_PERCENT / 100 * i * i /
				 (STEADY_CHECKS * STEADY_CHECKS);
		size_t larger = round_up(size + above);

		if (larger > contender->most_pool ||
		    !replay(stage, contender, larger))
			return larger;
	}
	return 0;
}

size_t size_steady(struct stage *stage, const struct contender *contender,
		   size_t smallest)
{
	size_t size = smallest;

	while (size && size <= limit_for(contender)) {
		size_t failure = failure_from(stage, contender, size);

		if (!failure)
			return size;
		size = failure + precision_at(failure);
	}
	return 0;
}
