// SPDX-License-Identifier: MIT
/* A steady number of live blocks, replaced at random. */
#include <malloc.h>

#include "workload.h"

struct population population_new(uint32_t count, unsigned int low,
				 unsigned int high, uint64_t seed)
{
	void **blocks = must(malloc(count * sizeof(*blocks)));

	for (uint32_t i = 0; i < count; i++)
		blocks[i] = block_new(random_size(&seed, low, high));
	return (struct population){ blocks, count, low, high, seed, 0 };
}

/* Inlined, so that @allocate is a direct call and the state is in registers. */
static inline __attribute__((always_inline)) void
churn_with(struct population *population, long steps, void *(*allocate)(size_t))
{
	struct population own = *population;

	while (steps--) {
		/* One draw serves all three choices: the loop must be cheap. */
		uint64_t bits = random_next(&own.seed);
		uint32_t slot = (bits >> 40) * own.count >> 24;
		uint32_t power = (bits >> 32 & 255) * (own.high - own.low) >> 8;
		size_t base = (size_t)1 << (own.low + power);
		size_t size = base + (bits & (base - 1));

		own.sum += block_drop(own.blocks[slot]);
		own.blocks[slot] = block_use(allocate(size), size);
	}
	*population = own;
}

void population_churn(struct population *population, long steps)
{
	churn_with(population, steps, malloc);
}

size_t population_drop(struct population *population)
{
	for (uint32_t i = 0; i < population->count; i++)
		population->sum += block_drop(population->blocks[i]);
	free(population->blocks);
	return population->sum;
}

static size_t churn(uint32_t count, unsigned int low, unsigned int high,
		    long steps)
{
	struct population population = population_new(count, low, high, 1);

	population_churn(&population, steps);
	return population_drop(&population);
}

size_t run_churn(void)
{
	return churn(12000, 3, 8, 16000000);
}

size_t run_mixed(void)
{
	return churn(20000, 4, 15, 3000000);
}

size_t run_medium(void)
{
	return churn(200, 15, 20, 200000);
}

size_t run_large(void)
{
	return churn(8, 20, 25, 300);
}

size_t run_big_heap(void)
{
	return churn(13000, 10, 20, 13000);
}

static void *zeroed(size_t size)
{
	return calloc(1, size);
}

size_t run_calloc(void)
{
	struct population population = population_new(5000, 4, 12, 1);

	churn_with(&population, 5000000, zeroed);
	return population_drop(&population);
}

/* The low bits of a random size are random too: they choose the call. */
static void *aligned(size_t size)
{
	void *block;

	if (size % 64 == 0)
		return valloc(size);
	if (size % 8 == 0)
		return memalign(256, size);
	if (size % 2 == 0)
		return aligned_alloc(32, (size + 31) & ~(size_t)31);
	return posix_memalign(&block, 64, size) ? NULL : block;
}

size_t run_aligned(void)
{
	struct population population = population_new(5000, 5, 12, 1);

	churn_with(&population, 6000000, aligned);
	return population_drop(&population);
}
