// SPDX-License-Identifier: MIT
/* Searches for the size of a pool, one replay at a time. */
#include "sizing.h"

#include <sys/param.h>
#include <unistd.h>

#define GRAIN 16
#define ADDRESSES_TRIED_MAX 128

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

size_t size_limit(const struct contender *contender)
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
	size_t limit = size_limit(contender);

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

bool size_suits_any_address(const struct script *script,
			    const struct contender *contender)
{
	return contender->interface == INTERFACE_TARGET &&
	       stage_alignment(script) <= ADDRESSES_TRIED_MAX;
}

/* Firmware's heaps are arrays of bytes, which the linker puts anywhere. */
static bool serves_anywhere(struct stage *stage,
			    const struct contender *contender, size_t size)
{
	size_t period = MAX((size_t)1 << stage->script->largest_shift,
			    contender->align);
	bool served = true;

	if (!size_suits_any_address(stage->script, contender))
		return true;
	stage->misalignment = 0;
	while (served && ++stage->misalignment < period)
		served = replay(stage, contender, size);
	stage->misalignment = 0;
	return served;
}

size_t size_steady(struct stage *stage, const struct contender *contender,
		   size_t smallest)
{
	size_t size = smallest;

	while (size && size <= size_limit(contender)) {
		size_t failure = failure_from(stage, contender, size);

		if (!failure && !serves_anywhere(stage, contender, size))
			failure = size;
		if (!failure)
			return size;
		size = failure + precision_at(failure);
	}
	return 0;
}
