// SPDX-License-Identifier: MIT
/* Memory follows live data. */
#include <semaphore.h>

#include "../support/random.h"
#include "blocks.h"
#include "kernel.h"
#include "process.h"
#include "traffic.h"

#define LIVE (48 * MIB)

/* Of freed memory, what may stay resident while little is live. */
#define RETAINED (32 * MIB)

/* A quarter for rounding and headers; the rest for caches and retention. */
static void expect_peak_near(long long before, size_t live)
{
	expect_le(status_bytes("VmHWM") - before, live + live / 4 + 12 * MIB);
}

static struct {
	void *blocks[2000];
	sem_t full, empty;
	unsigned int rounds;
} belt;

static void *produce(void *unused)
{
	uint64_t seed = 1;

	for (unsigned int round = 0; round < belt.rounds; round++) {
		sem_wait(&belt.empty);
		for (size_t i = 0; i < ARRAY_SIZE(belt.blocks); i++)
			belt.blocks[i] = take(random_size(&seed, 4, 13));
		sem_post(&belt.full);
	}
	return unused;
}

/* About 2.7 MB pass in each round. */
static void consume(unsigned int rounds, unsigned int kept_in_ten)
{
	long long before = resident();
	size_t live = 0;
	pthread_t producer;

	belt.rounds = rounds;
	expect(!sem_init(&belt.full, 0, 0) && !sem_init(&belt.empty, 0, 1));
	producer = thread_start(produce, NULL);
	while (rounds--) {
		sem_wait(&belt.full);
		for (size_t i = 0; i < ARRAY_SIZE(belt.blocks); i++) {
			if (i % 10 < kept_in_ten)
				live += malloc_usable_size(belt.blocks[i]);
			else
				free(belt.blocks[i]);
		}
		sem_post(&belt.empty);
	}
	thread_finish(producer);
	expect_peak_near(before, live);
}

CASE(peak_is_low_when_one_thread_allocates_and_another_frees,
     .like_glibc = true)
{
	consume(100, 0);
}

CASE(peak_is_low_when_the_consumer_keeps_one_block_in_ten, .like_glibc = true)
{
	consume(150, 1);
}

static struct batch halves[2];
static sem_t filled;

static void fill(void)
{
	halves[0] = batch_take(LIVE / 2 / 400, 400);
	halves[1] = batch_take(LIVE / 2 / 6000, 6000);
}

static void *fill_and_leave(void *stay_asleep)
{
	fill();
	sem_post(&filled);
	while (stay_asleep)
		pause();
	return NULL;
}

static void inherit_from_thread(bool stays_asleep)
{
	long long before = resident();
	pthread_t thread;

	expect(!sem_init(&filled, 0, 0));
	thread = thread_start(fill_and_leave, stays_asleep ? &filled : NULL);
	sem_wait(&filled);
	if (!stays_asleep)
		thread_finish(thread);
	batch_shrink(&halves[0], 0);
	batch_shrink(&halves[1], 0);
	fill();
	expect_peak_near(before, LIVE);
}

CASE(peak_is_low_when_the_allocating_thread_sleeps)
{
	inherit_from_thread(true);
}

CASE(peak_is_low_when_the_allocating_thread_has_exited)
{
	inherit_from_thread(false);
}

CASE(peak_is_low_when_one_size_follows_another)
{
	static const size_t sizes[] = { 200,	  3000, 900, 20000,
					48 * MIB, 500,	MIB, 12 * MIB };
	long long before = resident();

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct batch batch = batch_take(LIVE / sizes[i], sizes[i]);

		say("blocks of %zu\n", sizes[i]);
		batch_shrink(&batch, 0);
		expect_peak_near(before, LIVE);
	}
}

static size_t block_size;

static void free_most_of_a_large_heap(void)
{
	long long before = resident();
	struct batch batch = batch_take(160 * MIB / block_size, block_size);

	expect_le(150 * MIB, resident() - before);
	batch_shrink(&batch, 10);
	say("blocks of %zu\n", block_size);
	expect_le(resident() - before, RETAINED + 16 * MIB);
}

CASE(memory_falls_without_malloc_trim, .settings = { "", PLAIN })
{
	for (block_size = 250; block_size < MIB; block_size *= 12)
		run_in_child(free_most_of_a_large_heap);
}

CASE(memory_falls_when_large_blocks_are_freed)
{
	long long before = resident();
	struct batch batch = batch_take(12, 12 * MIB);

	batch_shrink(&batch, 0);
	expect_le(resident() - before, RETAINED + 4 * MIB);
}

CASE(memory_falls_when_a_huge_block_is_freed_last, .not_emulated = RSS_OF_QEMU)
{
	long long before = resident();
	void *huge = malloc(256 * MIB);
	struct batch batch = batch_take(128, MIB);

	expect(huge);
	batch_shrink(&batch, 0);
	free(huge);
	expect_le(resident() - before, RETAINED + 4 * MIB);
}

CASE(an_untouched_table_does_not_raise_what_stays, .not_emulated = RSS_OF_QEMU)
{
	long long before = resident();
	struct batch batch;

	expect(calloc(512, MIB));
	batch = batch_take(128, MIB);
	batch_shrink(&batch, 0);
	expect_le(resident() - before, RETAINED + 4 * MIB);
}

/* Each survivor keeps its area from going back whole. */
CASE(memory_falls_around_small_survivors)
{
	static void *buffers[3000];
	long long before = resident();

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
		buffers[i] = take(100 * KIB);
		take(2000);
	}
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		free(buffers[i]);
	expect_le(resident() - before,
		  100 * MIB + ARRAY_SIZE(buffers) * page_size());
}

static void expect_calls_to_cease(void (*churn)(void))
{
	unsigned int calls;

	for (int i = 0; i < 40; i++)
		churn();
	calls = all_calls_made();
	expect_le(1, calls);
	for (int i = 0; i < 20; i++)
		churn();
	expect_le(all_calls_made() - calls, 0);
}

static struct traffic traffic;

static void replace_at_random(void)
{
	traffic_run(&traffic, 1, 5000);
}

CASE(steady_churn_makes_no_system_call)
{
	traffic = traffic_create(2000, 16);
	expect_calls_to_cease(replace_at_random);
}

static void build_and_tear_down(void)
{
	static void *blocks[20000];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(16 + i % 2000);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		free(blocks[i]);
}

CASE(repeated_building_makes_no_system_call)
{
	expect_calls_to_cease(build_and_tear_down);
}

static void use_a_large_buffer(void)
{
	free(take(20 * MIB));
}

CASE(reusing_a_large_buffer_makes_no_system_call)
{
	expect_calls_to_cease(use_a_large_buffer);
}

static void use_a_sparse_buffer(void)
{
	char *buffer = malloc(20 * MIB);

	expect(buffer);
	buffer[0] = 1;
	free(buffer);
}

CASE(reusing_a_sparse_buffer_makes_no_system_call)
{
	expect_calls_to_cease(use_a_sparse_buffer);
}

static void use_a_large_zeroed_buffer(void)
{
	void *buffer = calloc(30, MIB);

	expect(buffer);
	paint(buffer, 30 * MIB, 1);
	free(buffer);
}

CASE(reusing_a_large_zeroed_buffer_makes_no_system_call)
{
	expect_calls_to_cease(use_a_large_zeroed_buffer);
}
