// SPDX-License-Identifier: MIT
/*
 * Preloaded in front of a contender for --latency: times each call on its way
 * to the next library that defines it. Never present in a timed run.
 */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "../common/clock.h"
#include "realtime.h"

/* A call and return of our own would be timed with the allocator's. */
#define ALWAYS_INLINE inline __attribute__((always_inline))

struct stopwatch {
	uint64_t idle_start;
	uint64_t start;
	bool is_running;
	bool is_realtime;
};

static THREAD_LOCAL struct histogram *lane;

/* An allocator may build one call on another, and only the outer one counts. */
static THREAD_LOCAL bool is_in_call;

static ALWAYS_INLINE struct stopwatch stopwatch_start(void)
{
	struct stopwatch watch = { .is_running = records_file && !is_in_call };

	if (!watch.is_running)
		return watch;
	is_in_call = true;
	watch.idle_start = clock_ns();
	if (known_policy.is_realtime ||
	    realtime_policy_is_stale(watch.idle_start)) {
		watch.is_realtime = realtime_begin(watch.idle_start);
		watch.idle_start = clock_ns();
	}
	watch.start = clock_ns();
	return watch;
}

static ALWAYS_INLINE void stopwatch_stop(struct stopwatch watch, enum call call)
{
	struct histogram_file *file = records_file;
	uint64_t ns;

	if (!watch.is_running)
		return;
	ns = clock_ns() - watch.start;
	if (watch.is_realtime)
		realtime_end(call, ns);
	if (!lane)
		lane = file->lanes[__atomic_fetch_add(&file->lanes_taken, 1,
						      __ATOMIC_RELAXED) %
				   LANE_COUNT];
	histogram_record(&lane[call], ns);
	histogram_record(&lane[CALL_NOTHING], watch.start - watch.idle_start);
	is_in_call = false;
}

void *malloc(size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.malloc(size) : NULL;

	stopwatch_stop(watch, CALL_MALLOC);
	return block;
}

void *calloc(size_t count, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.calloc(count, size) : NULL;

	stopwatch_stop(watch, CALL_CALLOC);
	return block;
}

void *realloc(void *old, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.realloc(old, size) : NULL;

	stopwatch_stop(watch, CALL_REALLOC);
	return block;
}

void *memalign(size_t alignment, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.memalign(alignment, size) : NULL;

	stopwatch_stop(watch, CALL_ALIGNED);
	return block;
}

void *aligned_alloc(size_t alignment, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.aligned_alloc(alignment, size) : NULL;

	stopwatch_stop(watch, CALL_ALIGNED);
	return block;
}

void *valloc(size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.valloc(size) : NULL;

	stopwatch_stop(watch, CALL_ALIGNED);
	return block;
}

void *pvalloc(size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = next_find() ? next.pvalloc(size) : NULL;

	stopwatch_stop(watch, CALL_ALIGNED);
	return block;
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	int error = next_find() ? next.posix_memalign(block, alignment, size) :
				  ENOMEM;

	stopwatch_stop(watch, CALL_ALIGNED);
	return error;
}

void free(void *block)
{
	struct stopwatch watch;

	if (!block || !next_find())
		return;
	watch = stopwatch_start();
	next.free(block);
	stopwatch_stop(watch, CALL_FREE);
}
