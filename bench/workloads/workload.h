/* SPDX-License-Identifier: MIT */
/*
 * Allocation-bound workloads. Each does a fixed, seeded amount of work.
 *
 * A block gets its first word, its last byte and every page written, and its
 * first word read back before it is freed. So it costs the cache misses and
 * page faults that it would in a real program, but memset() does not hide the
 * allocator. A workload returns the sum of the words, the same on any malloc.
 */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#include "tests/support/random.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define TOUCH_STRIDE 4096

static inline void *must(void *block)
{
	if (!block)
		err(EXIT_FAILURE, "allocation failed");
	return block;
}

/* Writes the pages of a block that lie between two offsets. */
static inline void touch(char *block, size_t from, size_t to)
{
	for (; from < to; from += TOUCH_STRIDE)
		block[from] = 1;
	block[to - 1] = 1;
}

/* @size must be at least a word. */
static inline void *block_use(void *block, size_t size)
{
	touch(must(block), TOUCH_STRIDE, size);
	*(size_t *)block = size;
	return block;
}

static inline void *block_new(size_t size)
{
	return block_use(malloc(size), size);
}

static inline size_t block_drop(void *block)
{
	size_t word = *(size_t *)block;

	free(block);
	return word;
}

static inline pthread_t thread_start(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run, argument);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	return thread;
}

/* Live blocks, from 2^low to 2^high bytes, that are replaced at random. */
struct population {
	void **blocks;
	uint32_t count;
	unsigned int low, high;
	uint64_t seed;
	size_t sum;
};

/* population.c */
struct population population_new(uint32_t count, unsigned int low,
				 unsigned int high, uint64_t seed);
void population_churn(struct population *population, long steps);
size_t population_drop(struct population *population);
size_t run_churn(void);
size_t run_mixed(void);
size_t run_medium(void);
size_t run_large(void);
size_t run_big_heap(void);
size_t run_calloc(void);
size_t run_aligned(void);

/* lifetimes.c */
size_t run_tiny(void);
size_t run_tree(void);
size_t run_huge(void);
size_t run_fragment(void);

/* growth.c */
size_t run_realloc(void);
size_t run_realloc_big(void);

/* threads.c */
size_t run_threads_2(void);
size_t run_threads_64(void);
size_t run_producer(void);
size_t run_hand_on(void);
size_t run_false_sharing(void);
size_t run_thread_start(void);

/* processes.c */
size_t run_fork(void);
size_t run_trivial(void);
size_t run_start_up(void);

#endif
