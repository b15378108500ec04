// SPDX-License-Identifier: MIT
/* Workloads of several threads. */
#include <semaphore.h>

#include "workload.h"

#define MAX_THREADS 64
#define BATCH_BLOCKS 1024
#define RING_BATCHES 32
#define PRODUCED_BATCHES 5000

struct worker {
	pthread_t thread;
	struct population population;
	long steps;
	size_t sum;
};

static size_t run_together(struct worker *workers, int count,
			   void *(*run)(void *))
{
	size_t sum = 0;

	for (int i = 0; i < count; i++)
		workers[i].thread = thread_start(run, &workers[i]);
	for (int i = 0; i < count; i++) {
		pthread_join(workers[i].thread, NULL);
		sum += workers[i].sum;
	}
	return sum;
}

static void *churn_own_blocks(void *argument)
{
	struct worker *worker = argument;
	struct population own =
		population_new(worker->population.count, 4, 11, worker->steps);

	population_churn(&own, worker->steps);
	worker->sum = population_drop(&own);
	return NULL;
}

static size_t churn_apart(int threads, uint32_t blocks, long steps)
{
	struct worker workers[MAX_THREADS];

	/* The steps are also the seed, so they differ. */
	for (int i = 0; i < threads; i++)
		workers[i] = (struct worker){ .population.count = blocks,
					      .steps = steps + i };
	return run_together(workers, threads, churn_own_blocks);
}

size_t run_threads_2(void)
{
	return churn_apart(2, 4000, 15000000);
}

size_t run_threads_64(void)
{
	return churn_apart(64, 2000, 350000);
}

size_t run_thread_start(void)
{
	size_t sum = 0;

	for (int round = 0; round < 1000; round++)
		sum += churn_apart(4, 50, 100);
	return sum;
}

static void *churn_inherited_blocks(void *argument)
{
	struct worker *worker = argument;

	population_churn(&worker->population, worker->steps);
	return NULL;
}

/* Like a server whose connections outlive the threads that serve them. */
size_t run_hand_on(void)
{
	struct worker workers[4];
	size_t sum = 0;

	for (int i = 0; i < 4; i++)
		workers[i] = (struct worker){
			.population = population_new(5000, 4, 10, i),
			.steps = 50000,
		};
	for (int generation = 0; generation < 60; generation++)
		run_together(workers, 4, churn_inherited_blocks);
	for (int i = 0; i < 4; i++)
		sum += population_drop(&workers[i].population);
	return sum;
}

static void *write_small_blocks(void *argument)
{
	struct worker *worker = argument;
	size_t sum = population_drop(&worker->population);

	for (int round = 0; round < 2000000; round++) {
		size_t *counter = block_new(16);

		for (int i = 0; i < 200; i++)
			++*(volatile size_t *)counter;
		sum += block_drop(counter);
	}
	worker->sum = sum;
	return NULL;
}

/*
 * Each thread first frees blocks that the main thread allocated side by side.
 * If it is given them back, or neighbours of another thread's new blocks, the
 * two fight over a cache line.
 */
size_t run_false_sharing(void)
{
	struct worker workers[2];

	for (int i = 0; i < 2; i++)
		workers[i].population = (struct population){
			.blocks = must(malloc(8 * sizeof(void *))),
			.count = 8,
		};
	for (int i = 0; i < 16; i++)
		workers[i % 2].population.blocks[i / 2] = block_new(16);
	return run_together(workers, 2, write_small_blocks);
}

/* Blocks cross in batches, so that the queue costs little. */
static struct {
	void *batches[RING_BATCHES][BATCH_BLOCKS];
	sem_t filled, vacant;
} ring;

static void *produce(void *unused)
{
	uint64_t seed = 1;

	for (int batch = 0; batch < PRODUCED_BATCHES; batch++) {
		void **blocks = ring.batches[batch % RING_BATCHES];

		sem_wait(&ring.vacant);
		for (int i = 0; i < BATCH_BLOCKS; i++)
			blocks[i] = block_new(random_size(&seed, 4, 9));
		sem_post(&ring.filled);
	}
	return unused;
}

size_t run_producer(void)
{
	pthread_t producer;
	size_t sum = 0;

	sem_init(&ring.filled, 0, 0);
	sem_init(&ring.vacant, 0, RING_BATCHES);
	producer = thread_start(produce, NULL);
	for (int batch = 0; batch < PRODUCED_BATCHES; batch++) {
		void **blocks = ring.batches[batch % RING_BATCHES];

		sem_wait(&ring.filled);
		for (int i = 0; i < BATCH_BLOCKS; i++)
			sum += block_drop(blocks[i]);
		sem_post(&ring.vacant);
	}
	pthread_join(producer, NULL);
	return sum;
}
