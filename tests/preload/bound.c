// SPDX-License-Identifier: MIT
/*
 * The time bound, in instructions: the worst malloc() or free() inside a
 * reserve is no longer at ten times the heap, or ten times the backlog of
 * deferred frees. Work that grew with either would take ten times as long.
 */
#include "../random.h"
#include "blocks.h"
#include "bystander.h"
#include "process.h"
#include "step.h"
#include "validator.h"

#define COUNTED_CALLS 60
#define UNCACHED (40 * KIB)

/* Below one instruction for each block of the larger heaps, even at -O0. */
#define CEILING 20000

static volatile unsigned long executed;
static unsigned long worst;

/* At this instruction of a call, the bystander frees the whole backlog. */
static unsigned long backlog_point;
static struct batch backlog;

static void free_the_backlog(void)
{
	batch_shrink(&backlog, 0);
}

static void count(uintptr_t address)
{
	(void)address;
	expect_le(executed, CEILING);
	if (++executed == backlog_point) {
		backlog_point = 0;
		bystander_do(free_the_backlog);
	}
}

static void start_counting(void)
{
	executed = 0;
	step(true);
}

static void stop_counting(void)
{
	step(false);
	if (executed > worst)
		worst = executed;
}

static void *counted_malloc(size_t size)
{
	void *block;

	start_counting();
	block = malloc(size);
	stop_counting();
	expect(block);
	return block;
}

static void counted_free(void *block)
{
	start_counting();
	free(block);
	stop_counting();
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

/*
 * Frees that find their area busy are queued. With no cache in the way, the
 * area is busy some way into a free of one of their neighbours.
 */
static void defer_frees(size_t blocks, size_t size)
{
	backlog = batch_take(blocks, size);
	counted_free(backlog.blocks[--backlog.count]);
	counted_free(backlog.blocks[--backlog.count]);
	backlog_point = executed * 2 / 3;
	counted_free(backlog.blocks[--backlog.count]);
	expect(!backlog.count);
}

static void deferred(size_t blocks)
{
	defer_frees(blocks, 1500);
	count_mixed_calls();
}

static void expect_same_bound(void (*pattern)(size_t blocks), size_t blocks)
{
	unsigned long small;

	step_init(count);
	pattern(blocks);
	small = worst;
	worst = 0;
	pattern(10 * blocks);
	say("worst call: %lu instructions, then %lu\n", small, worst);
	expect_le(50, small);
	expect_le(worst, 5 * small);
}

#define BOUNDED .settings = { RESERVE(96M) }, .not_emulated = NO_STEPPING

CASE(worst_call_is_the_same_after_ten_times_the_burst, BOUNDED)
{
	expect_same_bound(burst, 30000);
}

CASE(worst_call_is_the_same_with_ten_times_the_holes, BOUNDED)
{
	expect_same_bound(holes, 3000);
}

CASE(worst_call_is_the_same_with_ten_times_the_backlog,
     .settings = { RESERVE(96M) " " PLAIN }, .not_emulated = NO_STEPPING)
{
	bystander_start();
	expect_same_bound(deferred, 5000);
}

static void take_it_all_at_once(void)
{
	free(take(62 * MIB));
}

CASE(backlog_is_reclaimed_before_enomem, .settings = { FIXED(64M) " " PLAIN },
     .not_emulated = NO_STEPPING)
{
	step_init(count);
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
	step_init(count);
	bystander_start();
	defer_frees(200, 2000);
	expect(tlsf_preload_has_backlog());
	expect_valid();
	bystander_do(make_ordinary_calls);
	expect(!tlsf_preload_has_backlog());
}
