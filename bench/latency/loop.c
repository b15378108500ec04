// SPDX-License-Identifier: MIT
/*
 * A 1 kHz SCHED_FIFO loop that replaces 32 blocks of 16 B to 32 KiB a cycle.
 * Ordinary threads, one more than there are processors, allocate and free as
 * fast as they can, so the loop mostly preempts one inside the allocator. A
 * quarter of the loop's blocks are swapped with theirs, and so are freed by a
 * thread that did not allocate them. With "messages", all of them are.
 */
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/sysinfo.h>

#include "latency.h"

#define PERIOD_NS 1000000
#define WARM_UP_CYCLES 500
#define CYCLES 3000
#define MAX_RUNS 100
#define CYCLE_BLOCKS 32
#define LIVE_BLOCKS 2048
#define MAX_HAMMERS 8

static void *_Atomic mailboxes[CYCLE_BLOCKS];
static int mailbox_count;
static atomic_bool finished;

static void swap_with_mailboxes(void **blocks)
{
	for (int i = 0; i < mailbox_count; i++)
		blocks[i] = atomic_exchange(&mailboxes[i], blocks[i]);
}

static void *hammer(void *seed)
{
	struct population own =
		population_new(LIVE_BLOCKS, 4, 15, (uintptr_t)seed);

	while (!finished) {
		population_churn(&own, 1000);
		swap_with_mailboxes(own.blocks);
	}
	population_drop(&own);
	return NULL;
}

/* Only the allocator's calls are timed. */
static void cycle(void **blocks, uint64_t *seed)
{
	uint32_t sizes[CYCLE_BLOCKS];
	uint64_t start;

	swap_with_mailboxes(blocks);
	for (int i = 0; i < CYCLE_BLOCKS; i++)
		sizes[i] = random_size(seed, 4, 15);

	start = now_ns();
	for (int i = 0; i < CYCLE_BLOCKS; i++)
		free(blocks[i]);
	for (int i = 0; i < CYCLE_BLOCKS; i++)
		blocks[i] = malloc(sizes[i]);
	samples_add(now_ns() - start, 0);

	for (int i = 0; i < CYCLE_BLOCKS; i++)
		block_use(blocks[i], sizes[i]);
}

static void run_cycles(struct population *own, uint32_t cycles)
{
	uint64_t due = now_ns();

	for (uint32_t i = 0; i < cycles; i++, due += PERIOD_NS) {
		struct timespec wake = { due / 1000000000, due % 1000000000 };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake, NULL);
		cycle(&own->blocks[i * CYCLE_BLOCKS % LIVE_BLOCKS], &own->seed);
	}
}

static long run_loop(uint32_t scale)
{
	struct population own = population_new(LIVE_BLOCKS, 4, 15, MAX_HAMMERS);
	struct sched_param priority = { .sched_priority = 50 };
	pthread_t hammers[MAX_HAMMERS];
	int count = 0;
	long faults;

	samples_reserve(MAX_RUNS * CYCLES * scale);
	for (int i = 0; i < mailbox_count; i++)
		mailboxes[i] = block_new(16);
	for (; count <= get_nprocs() && count < MAX_HAMMERS; count++)
		hammers[count] = thread_start(hammer, (void *)(uintptr_t)count);
	errno = pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority);
	if (errno)
		err(EXIT_FAILURE, "SCHED_FIFO needs root or `ulimit -r 50`");

	run_cycles(&own, WARM_UP_CYCLES);
	samples_restart();
	run_cycles(&own, CYCLES * scale);
	faults = samples_faults();

	finished = true;
	while (count--)
		pthread_join(hammers[count], NULL);
	population_drop(&own);
	return faults;
}

long pattern_loop(uint32_t scale)
{
	mailbox_count = CYCLE_BLOCKS / 4;
	return run_loop(scale);
}

long pattern_messages(uint32_t scale)
{
	mailbox_count = CYCLE_BLOCKS;
	return run_loop(scale);
}
