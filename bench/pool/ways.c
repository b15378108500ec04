// SPDX-License-Identifier: MIT
/*
 * What each way into a pool costs on Linux, linked as a program would. The
 * yardstick is a plain pool under a mutex of the caller's own.
 */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <tlsf.h>
#include <tlsf/heap.h>
#include <tlsf/mini.h>
#include <unistd.h>

#include "core/compiler.h"
#include "tests/support/random.h"

#define BLOCKS 1024
#define STEPS 100000
#define ROUNDS 31
#define BUFFER_SIZE (2 << 20)

enum way {
	PLAIN,
	OWN_MUTEX,
	LOCKED,
	GROWING,
	GROWING_LOCKED,
	DEFAULT,
	DEFAULT_GROWING,
	HEAP_0,
	HEAP_1,
	MINI,
	WAYS
};

static const char *const names[WAYS] = {
	"plain pool",	    "plain, caller's mutex",
	"locked",	    "growing",
	"growing, locked",  "default, a buffer",
	"default, growing", "heap 0",
	"heap 1",	    "mini",
};

static uint8_t buffers[WAYS][BUFFER_SIZE];
static void *pools[WAYS];
static pthread_mutex_t mutex;

ALWAYS_INLINE void *replace(enum way way, void *block, size_t size)
{
	switch (way) {
	case OWN_MUTEX:
		pthread_mutex_lock(&mutex);
		free_ex(block, pools[way]);
		pthread_mutex_unlock(&mutex);
		pthread_mutex_lock(&mutex);
		block = malloc_ex(size, pools[way]);
		pthread_mutex_unlock(&mutex);
		return block;
	case DEFAULT:
	case DEFAULT_GROWING:
		tlsf_free(block);
		return tlsf_malloc(size);
	case HEAP_0:
	case HEAP_1:
		heap_free(way == HEAP_1, block);
		return heap_malloc(way == HEAP_1, size);
	case MINI:
		uFree(block);
		return uMalloc((uint32_t)size);
	default:
		free_ex(block, pools[way]);
		return malloc_ex(size, pools[way]);
	}
}

/* Nanoseconds for each pair of calls, the loop included. */
static double time_round(enum way way, uint64_t seed)
{
	static void *blocks[WAYS][BLOCKS];
	struct timespec start, end;

	tlsf_pool_set_default(way == DEFAULT ? pools[way] : NULL);
	clock_gettime(CLOCK_MONOTONIC, &start);
	for (int step = 0; step < STEPS; step++) {
		uint64_t bits = random_next(&seed);
		void **block = &blocks[way][bits % BLOCKS];

		*block = replace(way, *block, 16 + (bits >> 54));
		if (!*block)
			errx(EXIT_FAILURE, "%s: out of memory", names[way]);
	}
	clock_gettime(CLOCK_MONOTONIC, &end);
	return ((double)(end.tv_sec - start.tv_sec) * 1e9 +
		(double)(end.tv_nsec - start.tv_nsec)) /
	       STEPS;
}

static void time_ways(double least[WAYS])
{
	for (int round = 0; round < ROUNDS; round++) {
		for (enum way way = 0; way < WAYS; way++) {
			double time = time_round(way, round + 1);

			if (!round || time < least[way])
				least[way] = time;
		}
	}
}

static void make_pools(void)
{
	pthread_mutexattr_t inherits;

	pthread_mutexattr_init(&inherits);
	pthread_mutexattr_setprotocol(&inherits, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&mutex, &inherits);
	for (enum way way = 0; way <= DEFAULT; way++)
		tlsf_pool_init(pools[way] = buffers[way], BUFFER_SIZE);
	pools[GROWING] = tlsf_pool_create(0, 0, 0);
	pools[GROWING_LOCKED] = tlsf_pool_create(0, 0, TLSF_POOL_THREAD_SAFE);
	HeapInit(buffers[MINI], BUFFER_SIZE);
	if (!pools[GROWING] || !pools[GROWING_LOCKED] ||
	    tlsf_pool_set_mutex(pools[LOCKED]) ||
	    heap_install(buffers[HEAP_1], BUFFER_SIZE, 1) != 1)
		errx(EXIT_FAILURE, "cannot make the pools");
}

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

int main(void)
{
	double alone[WAYS], beside[WAYS];
	pthread_t sleeper;

	make_pools();
	time_ways(alone);
	errno = pthread_create(&sleeper, NULL, sleep_on, NULL);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	time_ways(beside);
	printf("\n%-25s %10s %14s\n", "ns per free and malloc", "one thread",
	       "second thread");
	for (enum way way = 0; way < WAYS; way++)
		printf("%-25s %10.1f %14.1f\n", names[way], alone[way],
		       beside[way]);
	return EXIT_SUCCESS;
}
