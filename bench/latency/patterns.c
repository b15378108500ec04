// SPDX-License-Identifier: MIT
/*
 * Fixed sequences of calls in one thread, each call timed. A sequence first
 * runs with another seed, so that the allocator has made its own tables.
 */
#include "latency.h"

#define STEADY_BLOCKS 20000
#define STEADY_STEPS 250000
#define BURST_BLOCKS 300000
#define HOLES 30000

static void **blocks;
static uint64_t seed = 1;

static void *timed_new(size_t size)
{
	uint64_t start = now_ns();
	void *block = malloc(size);

	samples_add(now_ns() - start, size);
	return block_use(block, size);
}

static void timed_drop(void *block)
{
	long size = *(volatile size_t *)block;
	uint64_t start = now_ns();

	free(block);
	samples_add(now_ns() - start, -size);
}

static void fill(uint32_t count, unsigned int low, unsigned int high)
{
	for (uint32_t i = 0; i < count; i++)
		blocks[i] = timed_new(random_size(&seed, low, high));
}

static void drop_in_random_order(uint32_t count)
{
	while (count) {
		uint32_t victim = random_below(&seed, count);

		timed_drop(blocks[victim]);
		blocks[victim] = blocks[--count];
	}
}

static long measure(void (*sequence)(uint32_t), uint32_t count, size_t calls)
{
	blocks = scratch_new(count * sizeof(*blocks));
	samples_reserve(calls);
	sequence(count);
	samples_restart();
	sequence(count);
	return samples_faults();
}

/* No call at all: what the clock adds to every other figure. */
static void timer(uint32_t count)
{
	while (count--) {
		uint64_t start = now_ns();

		samples_add(now_ns() - start, 0);
	}
}

long pattern_timer(uint32_t scale)
{
	return measure(timer, STEADY_STEPS * scale, STEADY_STEPS * scale);
}

/* Random replacement among blocks of 16 B to 32 KiB. */
static void steady(uint32_t count)
{
	fill(count, 4, 15);
	for (int step = 0; step < STEADY_STEPS; step++) {
		uint32_t victim = random_below(&seed, count);

		timed_drop(blocks[victim]);
		blocks[victim] = timed_new(random_size(&seed, 4, 15));
	}
	drop_in_random_order(count);
}

long pattern_steady(uint32_t scale)
{
	uint32_t count = STEADY_BLOCKS * scale;

	return measure(steady, count, 2 * (count + STEADY_STEPS));
}

/* Blocks of 16 to 256 B, freed in random order, and then one of 4 MiB. */
static void burst(uint32_t count)
{
	fill(count, 4, 8);
	drop_in_random_order(count);
	timed_drop(timed_new(4 * MIB));
}

long pattern_burst(uint32_t scale)
{
	uint32_t count = BURST_BLOCKS * scale;

	return measure(burst, count, 2 * (count + 1));
}

/* Every other block of 128 B to 8 KiB is freed; new sizes refill the holes. */
static void holes(uint32_t count)
{
	fill(count, 7, 13);
	for (uint32_t i = 0; i < count; i += 2)
		timed_drop(blocks[i]);
	for (uint32_t i = 0; i < count; i += 2)
		blocks[i] = timed_new(random_size(&seed, 7, 13));
	drop_in_random_order(count);
}

long pattern_holes(uint32_t scale)
{
	uint32_t count = 2 * HOLES * scale;

	return measure(holes, count, 3 * count);
}
