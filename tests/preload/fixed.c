// SPDX-License-Identifier: MIT
/* A fixed heap must not run out while most of it is free. */
#include <semaphore.h>
#include <stdio.h>

#include "blocks.h"
#include "process.h"

#define WORKERS 8
#define NODE_SIZE 48

static struct batch nodes;
static sem_t finished;

/* Scratch nodes now and then keep the thread's cache open for that size. */
static void *free_nodes_and_sleep(void *first)
{
	void *scratch[24];
	size_t freed = 0;

	for (size_t i = (size_t)first; i < nodes.count; i += WORKERS) {
		if (freed++ % 900 == 0) {
			for (size_t j = 0; j < ARRAY_SIZE(scratch); j++)
				scratch[j] = take(NODE_SIZE);
			for (size_t j = 0; j < ARRAY_SIZE(scratch); j++)
				free(scratch[j]);
		}
		free(nodes.blocks[i]);
	}
	sem_post(&finished);
	for (;;)
		pause();
	return NULL;
}

/* Freed in random order, each cached node lies in a slab of its own. */
CASE(nodes_cached_by_idle_threads_pin_little, .settings = { FIXED(64M) })
{
	nodes = batch_take(32 * MIB / NODE_SIZE, NODE_SIZE);
	expect(!sem_init(&finished, 0, 0));
	for (size_t i = 0; i < WORKERS; i++) {
		thread_start(free_nodes_and_sleep, (void *)i);
		sem_wait(&finished);
	}
	expect_le(40 * MIB, capacity(MIB));
}

static void cycle_images_between_records(size_t size)
{
	for (size_t cycle = 0; cycle < 1000; cycle++) {
		void *image = malloc(size);

		expect(image);
		take(1900);
		free(image);
		take(1900);
	}
}

CASE(small_survivors_leave_room_for_a_large_buffer, .settings = { FIXED(128M) })
{
	cycle_images_between_records(37000000);
	cycle_images_between_records(47000000);
}

/* The survivors, one in each MiB, leave no hole that a buffer fits. */
CASE(follow_nodes_with_buffers, .scripted = true)
{
	const size_t size = 224, count = 64 * MIB / size;
	void **blocks = map_table(count, sizeof(*blocks));
	long faults = thread_faults();

	for (size_t i = 0; i < count; i++)
		blocks[i] = take(size);
	for (size_t i = 0; i < count; i++)
		if (i % (MIB / size))
			free(blocks[i]);
	for (int i = 0; i < 56; i++)
		take(1100 * KIB);

	/* A few come from running this code for the first time. */
	if (getenv("TLSF_RESERVE"))
		expect_le(thread_faults() - faults, 50);
}

/* Settings are read at start, so each run takes a new program. */
static void run_the_phases(void)
{
	execl("/proc/self/exe", program_invocation_name, "",
	      "follow_nodes_with_buffers", NULL);
	expect(!"this program can be run again");
}

static int report[2];

static void measure_the_phases(void)
{
	expect(dup2(report[1], STDERR_FILENO) >= 0);
	expect(!setenv("TLSF_STATS", "1", 1));
	run_the_phases();
}

CASE(suggested_reserve_is_enough_when_one_size_follows_another,
     .not_emulated = FAULTS_OF_QEMU)
{
	char text[4096] = "", size[32];
	const char *advice;

	expect(!pipe(report));
	run_in_child(measure_the_phases);
	close(report[1]);
	expect(read(report[0], text, sizeof(text) - 1) > 0);
	advice = strstr(text, "TLSF_RESERVE=");
	expect(advice && sscanf(advice, "TLSF_RESERVE=%31[0-9KMG]", size) == 1);
	say("a fixed heap of %s\n", size);
	expect(!setenv("TLSF_RESERVE", size, 1));
	expect(!setenv("TLSF_LIMIT", size, 1));
	run_the_phases();
}

static pthread_barrier_t heap_is_full;

static void *take_what_is_left(void *count)
{
	void **last = NULL;

	pthread_barrier_wait(&heap_is_full);
	for (size_t i = 0; i < *(size_t *)count; i++) {
		void **block = i % 2 ? malloc(200) : calloc(1, 90);

		expect(block && (i % 2 || is_zero(block, 90)));
		*block = last;
		last = block;
	}
	expect((uintptr_t)memalign(128, 100) % 128 == 0);
	while (last) {
		void **block = last;

		last = *block;
		free(block);
	}
	return NULL;
}

/* There is no room for its cache, so the thread has only the last try. */
CASE(a_new_thread_can_use_the_holes_in_slabs, .settings = { FIXED(8M) })
{
	void **blocks = map_table(8 * MIB / 200, sizeof(void *));
	size_t count = 0, holes;
	pthread_t thread;

	pthread_barrier_init(&heap_is_full, NULL, 2);
	thread = thread_start(take_what_is_left, &holes);
	while ((blocks[count] = malloc(200)))
		memset(blocks[count++], 1, 200);
	for (size_t i = 0; i < count; i += 2)
		free(blocks[i]);
	holes = count / 2 - 1000;
	pthread_barrier_wait(&heap_is_full);
	thread_finish(thread);
	for (size_t i = 1; i < count; i += 2)
		free(blocks[i]);
}
