// SPDX-License-Identifier: MIT
/*
 * Threads that free each other's blocks, with every block's contents checked.
 * `make check-tsan` builds these cases, alone, under ThreadSanitizer.
 */
#include "blocks.h"
#include "owner.h"
#include "process.h"
#include "traffic.h"

static struct traffic shared;
static unsigned int steps;
static atomic_bool finished;

static void work(uint64_t seed)
{
	traffic_run(&shared, seed, steps);
}

/* Some pools are ample, and others are outgrown all the time. */
static void work_perhaps_as_owner(uint64_t seed)
{
	if (seed % 2)
		own_a_pool(seed % 4 == 1 ? 4 * MIB : 64 * KIB);
	work(seed);
}

static void (*worker)(uint64_t seed) = work;

static void clear(uint64_t seed)
{
	(void)seed;
	traffic_clear(&shared);
}

/* Once the threads have gone, their caches and deferred frees must be too. */
static void soak(unsigned int threads, unsigned int rounds,
		 unsigned int steps_each)
{
	long long before = bytes_in_use();

	steps = steps_each;
	for (rounds = scaled(rounds); rounds; rounds--) {
		run_threads(threads, worker);
		expect_valid();
	}
	run_threads(1, clear);
	malloc_trim(0);
	expect_le(bytes_in_use() - before, MIB);
}

CASE(soak_of_4_threads, .like_glibc = true,
     .settings = { "", PLAIN, FIXED(96M) })
{
	shared = traffic_create(1000, 17);
	soak(4, 2, 15000);
}

CASE(soak_of_large_blocks, .like_glibc = true)
{
	shared = traffic_create(16, 26);
	soak(4, 1, 60);
}

CASE(soak_of_64_threads, .like_glibc = true, .settings = { "", PLAIN })
{
	shared = traffic_create(4000, 16);
	soak(64, 1, 2500);
}

CASE(soak_of_1000_threads, .like_glibc = true)
{
	shared = traffic_create(4000, 16);
	soak(1000, 1, 200);
}

CASE(soak_of_a_full_heap, .settings = { FIXED(8M), "TLSF_LIMIT=8M" })
{
	shared = traffic_create(500, 18);
	shared.may_fail = true;
	soak(4, 2, 4000);
}

/* Each round inherits blocks from the pools of owners that have gone. */
CASE(soak_of_4_threads_and_4_owners,
     .settings = { "", PLAIN, FIXED(96M), MEASURED })
{
	allow_breach_line();
	worker = work_perhaps_as_owner;
	shared = traffic_create(300, 17);
	soak(8, 3, 2500);
}

static void *work_until_finished(void *seed)
{
	uint64_t next = (uintptr_t)seed << 16;

	while (!finished)
		traffic_run(&shared, next++, 100);
	return NULL;
}

static void repeat_under_load(unsigned int times, void (*action)(void))
{
	pthread_t threads[3];

	shared = traffic_create(300, 17);
	traffic_run(&shared, 0, 1000);
	for (uintptr_t i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = thread_start(work_until_finished, (void *)(i + 1));
	for (times = scaled(times); times; times--)
		action();
	finished = true;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		thread_finish(threads[i]);
	traffic_clear(&shared);
}

static void inspect(void)
{
	traffic_run(&shared, steps++, 100);
	expect_le(bytes_in_use(), 64 * MIB);
	malloc_trim(0);
}

CASE(soak_with_trimming_and_statistics, .like_glibc = true)
{
	repeat_under_load(100, inspect);
}

static void take_over(void)
{
	traffic_run(&shared, 0, 300);
	traffic_clear(&shared);
	malloc_trim(0);
}

static void take_over_and_fork_again(void)
{
	take_over();
	run_in_child(take_over);
}

static void fork_once(void)
{
	run_in_child(take_over_and_fork_again);
}

CASE(soak_with_forks, .like_glibc = true,
     .settings = { "", PLAIN, RESERVE(32M) })
{
	repeat_under_load(8, fork_once);
}
