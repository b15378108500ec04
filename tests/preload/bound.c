// SPDX-License-Identifier: MIT
/*
 * Drives the shared heap's malloc() and free() down their long paths inside a
 * reserve, in small heaps and large ones. The meter holds each counted call to
 * its row of tlsf-bound(7), whatever the size of the heap.
 */
#include "../bound/meter.h"
#include "../support/random.h"
#include "blocks.h"
#include "bystander.h"
#include "process.h"
#include "step.h"
#include "validator.h"

#define COUNTED_CALLS 60
#define UNCACHED (40 * KIB)
#define RUN (144 * KIB)

/* More than a thread makes before it gets its cache. */
#define FIRST_CALLS 24

/* What a slab takes of the allocator's pages. */
#define SLAB (16 * KIB)

#define STEPPED(...) .settings = { __VA_ARGS__ }, .not_emulated = NO_STEPPING

static void *counted_malloc(size_t size)
{
	void *block = meter_malloc(UP_TO_1_MIB, size);

	expect(block);
	return block;
}

static unsigned long counted_free(void *block)
{
	return meter_free(UP_TO_1_MIB, block);
}

static void count_mixed_calls(void)
{
	void *blocks[COUNTED_CALLS / 2];
	uint64_t seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = counted_malloc(random_size(&seed, 4, 17));
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		counted_free(blocks[i]);
}

/* Small blocks freed in random order, then one large request. */
static void burst(size_t blocks)
{
	struct batch batch = batch_take(blocks, 100);

	batch_shrink(&batch, COUNTED_CALLS);
	while (batch.count)
		counted_free(batch.blocks[--batch.count]);
	counted_free(counted_malloc(MIB));
	count_mixed_calls();
}

/* Holes of many sizes between live blocks, refilled. */
static void holes(size_t blocks)
{
	void **table = map_table(blocks, sizeof(*table));
	uint64_t seed = 1;

	for (size_t i = 0; i < blocks; i++)
		table[i] = take(KIB + random_below(&seed, 4 * KIB));
	for (size_t i = 0; i < blocks; i += 2)
		free(table[i]);
	count_mixed_calls();
	for (size_t i = 1; i < blocks; i += 2) {
		if (i < COUNTED_CALLS)
			counted_free(table[i]);
		else
			free(table[i]);
	}
}

static struct batch backlog;

static void free_the_backlog(void)
{
	batch_shrink(&backlog, 0);
}

static void have_the_backlog_freed(void)
{
	bystander_do(free_the_backlog);
}

/*
 * Frees that find their area busy are queued. With no cache in the way, the
 * area is busy some way into a free of one of their neighbours.
 */
static void defer_frees(size_t blocks, size_t size)
{
	backlog = batch_take(blocks, size);
	counted_free(backlog.blocks[--backlog.count]);
	meter_interrupt(counted_free(backlog.blocks[--backlog.count]) * 2 / 3,
			have_the_backlog_freed);
	counted_free(backlog.blocks[--backlog.count]);
	expect(!backlog.count);
}

static void deferred(size_t blocks)
{
	defer_frees(blocks, 1500);
	count_mixed_calls();
}

static void at_two_sizes(void (*pattern)(size_t blocks), size_t blocks)
{
	meter_start();
	pattern(blocks);
	pattern(10 * blocks);
}

CASE(calls_after_a_burst_are_within_the_bound, STEPPED(RESERVE(96M)))
{
	at_two_sizes(burst, 30000);
}

CASE(calls_among_holes_are_within_the_bound, STEPPED(RESERVE(96M)))
{
	at_two_sizes(holes, 3000);
}

CASE(calls_with_a_backlog_are_within_the_bound, STEPPED(RESERVE(96M) " " PLAIN))
{
	bystander_start();
	at_two_sizes(deferred, 5000);
}

CASE(cached_calls_are_within_the_bound, STEPPED(RESERVE(16M)))
{
	meter_start();
	for (size_t size = 1; size <= 16 * KIB; size *= 4) {
		for (int i = 0; i < 1000; i++)
			free(malloc(size));
		meter_free(CACHED, meter_malloc(CACHED, size));
	}
}

static void *first_blocks[FIRST_CALLS];

static void *start_by_allocating(void *unused)
{
	for (size_t i = 0; i < FIRST_CALLS; i++)
		first_blocks[i] = meter_malloc(FIRST, 100 + i * KIB);
	return unused;
}

static void *start_by_freeing(void *unused)
{
	for (size_t i = 0; i < FIRST_CALLS; i++)
		meter_free(FIRST, first_blocks[i]);
	return unused;
}

static void *start_both_ways(void *unused)
{
	start_by_allocating(NULL);

	/* While this thread lives, the next cannot take over its cache. */
	thread_finish(thread_start(start_by_freeing, NULL));
	return unused;
}

CASE(first_calls_are_within_the_bound, STEPPED(RESERVE(16M)))
{
	meter_start();
	start_by_allocating(NULL);
	thread_finish(thread_start(start_both_ways, NULL));
}

/* Neighbours stay, so that the blocks start and end in the middle of rows. */
CASE(large_blocks_are_within_the_bound, STEPPED(RESERVE(96M)))
{
	void *blocks[8];
	uint64_t seed = 1;

	meter_start();
	for (int i = 0; i < FIRST_CALLS; i++)
		free(malloc(1));
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = counted_malloc(random_size(&seed, 17, 20));
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i += 2)
		counted_free(blocks[i]);
	counted_free(counted_malloc(MIB));
	for (size_t size = 2 * MIB; size <= 32 * MIB; size *= 4) {
		void *block = meter_malloc(UP_TO_32_MIB, size);

		expect(block);
		meter_free(UP_TO_32_MIB, block);
	}
}

static void take_the_lowest_pages(void)
{
	take(RUN);
}

static void lose_the_race(void)
{
	bystander_do(take_the_lowest_pages);
}

/* At one point of the call after another, a second thread gets in first. */
CASE(calls_that_lose_a_race_are_within_the_bound, STEPPED(RESERVE(16M)))
{
	meter_start();
	bystander_start();
	for (int i = 0; i < FIRST_CALLS; i++)
		free(malloc(1));
	for (unsigned long point = 50; point < 1000; point += 50) {
		meter_interrupt(point, lose_the_race);
		counted_malloc(RUN);
	}
}

/* Takes all the blocks there are. Returns a list of them, newest first. */
static void **fill_heap(size_t least, size_t most)
{
	void **newest = NULL, **block;
	uint64_t seed = 1;

	while ((block = malloc(least + random_below(&seed, most - least)))) {
		*block = newest;
		newest = block;
	}
	return newest;
}

#define TWO_FIXED_HEAPS STEPPED(FIXED(12M), FIXED(120M))

/* Room for count_mixed_calls(), so that none of them fails its first try. */
#define SPARE (3 * MIB)

CASE(calls_in_a_nearly_full_heap_are_within_the_bound, TWO_FIXED_HEAPS)
{
	void *spare = take(SPARE);
	void **block = fill_heap(16, 8 * KIB), **next;

	meter_start();
	free(spare);
	count_mixed_calls();
	for (int i = 0; i < COUNTED_CALLS; i++, block = next) {
		next = *block;
		counted_free(block);
	}
}

/* Every other page is free, which gives each row the most stretches. */
CASE(calls_in_a_half_free_heap_are_within_the_bound, TWO_FIXED_HEAPS)
{
	void *spare = take(SPARE);
	void **block = fill_heap(KIB, KIB), **kept = NULL, **next;

	meter_start();
	for (; block; block = next) {
		next = *block;
		if ((uintptr_t)block / SLAB % 2) {
			free(block);
		} else {
			*block = kept;
			kept = block;
		}
	}
	free(spare);
	count_mixed_calls();
	for (int i = 0; i < 2 * COUNTED_CALLS; i++, kept = next) {
		expect(kept);
		next = *kept;
		counted_free(kept);
	}
}

/* The same blocks are cached in either heap, and the last try spills them. */
CASE(last_try_is_within_the_bound, TWO_FIXED_HEAPS)
{
	void *blocks[256];

	meter_start();
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(16 + i % 8 * 128);
	fill_heap(UNCACHED, UNCACHED);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		free(blocks[i]);
	expect(!meter_malloc(LAST_TRY, MIB));
}

static void take_it_all_at_once(void)
{
	free(take(62 * MIB));
}

CASE(backlog_is_reclaimed_before_enomem, .settings = { FIXED(64M) " " PLAIN },
     .not_emulated = NO_STEPPING)
{
	meter_start();
	bystander_start();
	defer_frees(48 * MIB / 2000, 2000);
	bystander_do(take_it_all_at_once);
}

static void make_ordinary_calls(void)
{
	for (int i = 0; i < 1000; i++)
		free(malloc(UNCACHED));
}

CASE(backlog_is_reclaimed_while_its_thread_sleeps, .settings = { PLAIN },
     .not_emulated = NO_STEPPING)
{
	if (!tlsf_preload_has_backlog)
		skip(NOT_VALIDATED);
	meter_start();
	bystander_start();
	defer_frees(200, 2000);
	expect(tlsf_preload_has_backlog());
	expect_valid();
	bystander_do(make_ordinary_calls);
	expect(!tlsf_preload_has_backlog());
}
