// SPDX-License-Identifier: MIT
/* A checked pool whose misuse hook returns: when it reports, and what stays. */
#include <stdint.h>
#include <string.h>
#include <tlsf.h>

#include "../support/random.h"
#include "../support/tap.h"

#define SIZE 1000

/* From a block back to the header of the larger one that carries it. */
#define FRONT (4 * sizeof(size_t))

static _Alignas(64) char pool[32 << 10];

static struct report {
	int count;
	enum tlsf_misuse kind;
	void *ptr;
	size_t size;
} last;

static void misused(enum tlsf_misuse kind, void *ptr, size_t size,
		    void *context)
{
	(void)context;
	last = (struct report){ last.count + 1, kind, ptr, size };
}

/* Whether this was the one report since the last time of asking. */
static bool reported(enum tlsf_misuse kind, void *ptr, size_t size)
{
	struct report report = last;

	last.count = 0;
	return report.count == 1 && report.kind == kind && report.ptr == ptr &&
	       report.size == size;
}

static void start(void)
{
	last.count = 0;
	tlsf_pool_init(pool, sizeof(pool));
	require(!tlsf_pool_set_misuse_hook(pool, misused, NULL));
	require(!tlsf_pool_set_checked(pool));
}

static char *take_between(size_t size)
{
	char *ptr;

	malloc_ex(size, pool);
	ptr = malloc_ex(size, pool);
	malloc_ex(size, pool);
	return ptr;
}

static void test_setting(void)
{
	void *ptr;

	tlsf_pool_init(pool, sizeof(pool));
	ptr = malloc_ex(1, pool);
	require(tlsf_pool_set_checked(pool) == -1);
	free_ex(ptr, pool);
	require(!tlsf_pool_set_checked(pool));
	require(malloc_usable_size_ex(malloc_ex(1, pool), pool) == 1);
	require(!tlsf_pool_set_checked(pool));
	require(tlsf_pool_init(pool, 1024) != (size_t)-1);
	require(!tlsf_pool_set_checked(pool) && malloc_ex(1, pool));
}

static void test_huge_requests(void)
{
	void *ptr;

	start();
	ptr = malloc_ex(1, pool);
	for (size_t less = 0; less < 200; less++) {
		require(!malloc_ex(SIZE_MAX - less, pool));
		require(!memalign_ex(SIZE_MAX / 2 + 1, SIZE_MAX / 2 - less,
				     pool));
		require(!realloc_ex(ptr, SIZE_MAX - less, pool));
	}
	require(!tlsf_pool_check(pool) && !last.count);
}

static void test_every_guard_byte(void)
{
	start();
	for (size_t size = 0; size < 40; size++) {
		char *ptr = memalign_ex((size_t)1 << size % 9, size, pool);

		for (size_t at = size; at < size + FRONT; at++) {
			ptr[at] ^= 1;
			require(tlsf_pool_check(pool) == TLSF_DAMAGED_GUARD);
			require(reported(TLSF_OVERRUN, ptr, size));
			free_ex(ptr, pool);
			require(reported(TLSF_OVERRUN, ptr, size));
			ptr[at] ^= 1;
		}
		free_ex(ptr, pool);
	}
	require(!tlsf_pool_check(pool) && !last.count);
}

static void test_every_byte_before(void)
{
	char *ptr;

	start();
	ptr = take_between(SIZE);
	for (char *at = ptr - FRONT - sizeof(size_t); at < ptr; at++) {
		*at ^= 0x40;
		free_ex(ptr, pool);
		require(last.count == 1 && last.ptr == ptr);
		require(reported(TLSF_BAD_HEADER, ptr, last.size));
		*at ^= 0x40;
	}
	free_ex(ptr, pool);
	require(!tlsf_pool_check(pool) && !last.count);
}

static void test_every_freed_byte(void)
{
	char *ptr;

	start();
	ptr = malloc_ex(SIZE + 3, pool);
	free_ex(ptr, pool);
	for (size_t at = 0; at < SIZE + 3 + FRONT; at++) {
		ptr[at] ^= 1;
		require(tlsf_pool_check(pool) == TLSF_DAMAGED_GUARD);
		require(reported(TLSF_WRITE_AFTER_FREE, ptr, SIZE + 3));
		ptr[at] ^= 1;
	}
}

static void test_late_write_reported_once(void)
{
	for (size_t at = 0; at < SIZE; at += SIZE - 1) {
		char *ptr;

		start();
		ptr = malloc_ex(SIZE, pool);
		free_ex(ptr, pool);
		ptr[at] = 0;
		require(malloc_ex(1, pool) && last.count == !at);
		while (malloc_ex(SIZE, pool))
			continue;
		require(reported(TLSF_WRITE_AFTER_FREE, ptr, SIZE));
		require(!tlsf_pool_check(pool));
	}
}

static void test_deferred(void)
{
	char *ptr;

	start();
	ptr = malloc_ex(SIZE, pool);
	tlsf_pool_free_deferred(pool, ptr + 16);
	require(reported(TLSF_BAD_POINTER, ptr + 16, 0));
	tlsf_pool_free_deferred(pool, ptr);
	tlsf_pool_free_deferred(pool, ptr);
	require(reported(TLSF_DOUBLE_FREE, ptr, SIZE));
	require(!tlsf_pool_check(pool));
	ptr[SIZE - 1] = 0;
	require(tlsf_pool_reclaim(pool, 9) == 1);
	destroy_memory_pool(pool);
	require(reported(TLSF_WRITE_AFTER_FREE, ptr, SIZE));
}

/* Asking for the largest block empties the quarantine. */
static char *take_and_release(void)
{
	char *ptr = take_between(SIZE);

	free_ex(ptr, pool);
	tlsf_pool_largest(pool);
	return ptr;
}

static void test_double_free_after_quarantine(void)
{
	char *ptr;

	start();
	ptr = take_and_release();
	free_ex(ptr, pool);
	require(reported(TLSF_DOUBLE_FREE, ptr, 0));
	require(!tlsf_pool_check(pool));
}

static void test_free_list_link(void)
{
	for (size_t link = 0; link < 2; link++) {
		char *carrier;

		start();
		carrier = take_and_release() - FRONT;
		memset(carrier + link * sizeof(void *), 'p', sizeof(void *));
		require(!malloc_ex(SIZE, pool));
		require(reported(TLSF_BAD_LINK, carrier, 0));
	}
}

static void test_nested_block(void)
{
	char *inner, *ptr;

	start();
	inner = malloc_ex(4096, pool);
	tlsf_pool_init(inner, 4096);
	require(!tlsf_pool_set_checked(inner));
	ptr = malloc_ex(SIZE, inner);
	free_ex(ptr, pool);
	require(reported(TLSF_BAD_POINTER, ptr, 0));
}

static void test_overrun_of_last_block(void)
{
	size_t size;
	char *ptr;

	start();
	size = tlsf_pool_largest(pool);
	ptr = malloc_ex(size, pool);
	memset(ptr, 'p', size + FRONT + 64);
	require(!malloc_ex(SIZE, pool));
	require(reported(TLSF_OVERRUN, ptr, size));
}

/* Whatever lies between two blocks, overwriting it never goes unreported. */
static void test_random_overruns(void)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		size_t size = random_below(&seed, 200);
		char *blocks[12];
		char *ptr;

		start();
		for (int i = 0; i < 12; i++)
			blocks[i] = malloc_ex(size, pool);
		ptr = blocks[random_below(&seed, 12)];
		for (int i = 0; i < 12; i++) {
			if (blocks[i] != ptr && random_below(&seed, 2)) {
				free_ex(blocks[i], pool);
				blocks[i] = NULL;
			}
			if (!random_below(&seed, 4))
				tlsf_pool_largest(pool);
		}
		memset(ptr + size, (int)random_below(&seed, 200),
		       1 + random_below(&seed, 600));
		for (int i = 0; i < 12; i++) {
			free_ex(realloc_ex(blocks[i], 300, pool), pool);
			require(!last.count ||
				(last.kind == TLSF_OVERRUN && last.ptr == ptr));
		}
		require(last.count);
	}
}

static int note_block(void *ptr, size_t size, int used, void *freed)
{
	return ptr == freed && size == SIZE && !used;
}

static void test_walk(void)
{
	char *ptr;

	start();
	ptr = take_between(SIZE);
	free_ex(ptr, pool);
	require(tlsf_pool_walk(pool, note_block, ptr));
	ptr[SIZE - 1] = 0;
	require(tlsf_pool_check(pool));
	require(reported(TLSF_WRITE_AFTER_FREE, ptr, SIZE));
}

/* The calls that take no pool must tell the two kinds of block apart. */
static void test_beside_a_plain_pool(void)
{
	static char plain[4096];
	struct tlsf_stats stats;
	char *first, *second;

	init_memory_pool(sizeof(plain), plain);
	first = tlsf_malloc(100);
	start();
	tlsf_pool_set_default(pool);
	second = tlsf_malloc(100);
	first = tlsf_realloc(first, 200);
	require(malloc_usable_size_ex(first, plain) >= 200);
	tlsf_free(first);
	tlsf_pool_set_default(plain);
	tlsf_free(tlsf_realloc(second, SIZE));
	tlsf_pool_set_default(NULL);
	tlsf_pool_stats(plain, &stats);
	require(!stats.blocks && !tlsf_pool_check(plain));
	tlsf_pool_stats(pool, &stats);
	require(!stats.blocks && !tlsf_pool_check(pool) && !last.count);
}

int main(void)
{
	tap_run("only an empty pool can become checked", test_setting);
	tap_run("sizes near SIZE_MAX", test_huge_requests);
	tap_run("every guard byte", test_every_guard_byte);
	tap_run("every byte before a block", test_every_byte_before);
	tap_run("every byte of a freed block", test_every_freed_byte);
	tap_run("a late write, once", test_late_write_reported_once);
	tap_run("deferred frees", test_deferred);
	tap_run("a late double free", test_double_free_after_quarantine);
	tap_run("a free list's links", test_free_list_link);
	tap_run("a nested pool's block", test_nested_block);
	tap_run("an overrun of the last block", test_overrun_of_last_block);
	tap_run("a walk leaves the quarantine alone", test_walk);
	tap_run("beside a plain pool", test_beside_a_plain_pool);
	tap_run("random overruns", test_random_overruns);
	return tap_done();
}
