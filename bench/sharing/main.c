// SPDX-License-Identifier: MIT
/*
 * Usage: sharing own|producer|hand-on THREADS
 * Prints the cache lines that the allocator takes from other threads, for each
 * call. The threads take short turns, so the count is that of a machine with a
 * core for each, whatever this one has. The first quarter is not counted.
 */
#include <semaphore.h>
#include <stdio.h>
#include <string.h>

#include "bench/workloads/workload.h"
#include "lines.h"

#define THREADS_MOST 64
#define TURNS 4000
#define STEPS_A_TURN 16
#define GENERATIONS 4
#define BLOCKS 2000

static struct worker {
	sem_t turn;
	pthread_t thread;
	unsigned int number;
	uint64_t seed;
	size_t next;
	void *blocks[BLOCKS];
} workers[THREADS_MOST];

static void (*step)(struct worker *worker);
static unsigned int threads, turns, generation;
static size_t calls, rounds, moved_before;

static void drop(void **slot)
{
	calls += !!*slot;
	free(*slot);
	*slot = NULL;
}

static void make(void **slot, size_t size)
{
	calls++;
	*slot = must(malloc(size));
	lines_take(*slot);
}

static void step_replace(struct worker *worker)
{
	void **slot = &worker->blocks[random_below(&worker->seed, BLOCKS)];

	drop(slot);
	make(slot, random_size(&worker->seed, 4, 11));
}

/* Each odd thread frees what the one before it made, half a ring ago. */
static void step_produce_or_consume(struct worker *worker)
{
	size_t at = worker->next++;

	if (worker->number % 2)
		drop(&worker[-1].blocks[(at + BLOCKS / 2) % BLOCKS]);
	else
		make(&worker->blocks[at % BLOCKS],
		     random_size(&worker->seed, 4, 9));
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	for (unsigned int turn = 0; turn < turns; turn++) {
		sem_wait(&worker->turn);
		lines_enter(1 + generation * threads + worker->number);
		if (!worker->number && ++rounds == TURNS / 4) {
			moved_before = lines_moved();
			calls = 0;
		}
		for (int i = 0; i < STEPS_A_TURN; i++)
			step(worker);
		lines_enter(0);
		sem_post(&workers[(worker->number + 1) % threads].turn);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	const char *row = argc == 3 ? argv[1] : "";

	threads = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	turns = strcmp(row, "hand-on") ? TURNS : TURNS / GENERATIONS;
	step = strcmp(row, "producer") ? step_replace : step_produce_or_consume;
	if (!threads || threads > THREADS_MOST || threads % 2 ||
	    (step == step_replace && turns == TURNS && strcmp(row, "own") != 0))
		errx(2, "arguments: own|producer|hand-on 2|4|...|64");

	for (unsigned int i = 0; i < threads; i++) {
		sem_init(&workers[i].turn, 0, !i);
		workers[i].number = i;
		workers[i].seed = i;
	}
	for (; rounds < TURNS; generation++) {
		for (unsigned int i = 0; i < threads; i++)
			workers[i].thread = thread_start(work, &workers[i]);
		for (unsigned int i = 0; i < threads; i++)
			pthread_join(workers[i].thread, NULL);
	}
	printf("%.3f", (double)(lines_moved() - moved_before) / (double)calls);
	return EXIT_SUCCESS;
}
