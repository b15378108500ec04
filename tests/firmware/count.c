// SPDX-License-Identifier: MIT
/*
 * Prints the most instructions that malloc_ex() and free_ex() took, from their
 * first to their return.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/compiler.h"
#include "tests/firmware/counter.h"
#include "tests/support/random.h"
#include "tlsf.h"

#define RANDOM_CALLS 50000

static _Alignas(16) char pool[1 << 20];
static unsigned long calls, worst_malloc, worst_free;

/* With the peak lowered, every request has to raise it. */
static void *counted_malloc(size_t size)
{
	uintptr_t words[3] = { size, (uintptr_t)pool };

	tlsf_pool_reset_peak(pool);
	worst_malloc = max_size(worst_malloc, count(malloc_ex, words));
	calls++;
	return (void *)words[0];
}

static void counted_free(void *ptr)
{
	uintptr_t words[3] = { (uintptr_t)ptr, (uintptr_t)pool };

	worst_free = max_size(worst_free, count(free_ex, words));
	calls++;
}

/* Replaces blocks of up to 2^@bits bytes at random. The pool is often full. */
static void random_run(size_t pool_size, unsigned int bits, uint32_t slots)
{
	void *blocks[512] = { 0 };
	uint64_t seed = pool_size + bits;

	tlsf_pool_init(pool, pool_size);
	for (int call = 0; call < RANDOM_CALLS; call++) {
		void **block = &blocks[random_below(&seed, slots)];

		if (*block) {
			counted_free(*block);
			*block = NULL;
		} else {
			*block = counted_malloc(random_size(&seed, 0, bits));
		}
	}
}

/*
 * Lays out a full pool and frees six blocks in the @order'th of their orders.
 * Between them the orders give b every kind of neighbour: used, the rest, or
 * listed alone, first or last.
 *
 *   | a b c | used | d | used | e f | used ... |
 */
#define LAID_OUT 6
#define ORDERS 720

static void constructed_run(const size_t sizes[LAID_OUT], unsigned int order,
			    size_t request)
{
	void *blocks[LAID_OUT];

	tlsf_pool_init(pool, 64 << 10);
	for (int i = 0; i < LAID_OUT; i++) {
		blocks[i] = malloc_ex(sizes[i], pool);
		if (i == 2 || i == 3)
			malloc_ex(1, pool);
	}
	malloc_ex(tlsf_pool_largest(pool), pool);

	for (unsigned int left = LAID_OUT; left; order /= left--) {
		counted_free(blocks[order % left]);
		blocks[order % left] = blocks[left - 1];
		if (left == 3)
			counted_malloc(request);
	}
	counted_malloc(request);
}

/*
 * The requests find the head of their own class too small, and then a block in
 * the same word of the bitmap, in a later one, or none.
 */
static void constructed_runs(void)
{
	static const size_t sizes[][LAID_OUT] = {
		{ 12, 12, 12, 12, 12, 12 },
		{ 24, 100, 260, 24, 400, 3000 },
		{ 260, 24, 260, 260, 9000, 9000 },
		{ 4100, 24, 600, 4100, 20000, 24 },
		{ 260, 4100, 20000, 600, 24, 260 },
	};
	static const size_t requests[] = { 1, 270, 4200 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		for (size_t j = 0; j < ARRAY_SIZE(requests); j++)
			for (unsigned int order = 0; order < ORDERS; order++)
				constructed_run(sizes[i], order, requests[j]);
}

static void report(const char *name)
{
	printf("%s %lu %lu %lu\n", name, calls, worst_malloc, worst_free);
	calls = 0;
	worst_malloc = 0;
	worst_free = 0;
}

int main(void)
{
	counter_start();
	random_run(8 << 10, 8, 512);
	random_run(8 << 10, 11, 64);
	random_run(64 << 10, 13, 128);
	random_run(sizeof(pool), 17, 32);
	random_run(sizeof(pool), 16, 512);
	report("random");
	constructed_runs();
	report("constructed");
	return EXIT_SUCCESS;
}
