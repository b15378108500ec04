// SPDX-License-Identifier: MIT
/* The interface of Conte's TLSF, used as his programs use it. */
#include <tlsf/conte/tlsf.h>

#include "../support/random.h"
#include "../support/tap.h"

#define POOL_BYTES 12000

static size_t control[2048];
static char memory[2 * POOL_BYTES];

struct tally {
	size_t used_blocks;
	size_t free_blocks;
	size_t free_bytes;
};

static void count(void *ptr, size_t size, int used, void *user)
{
	struct tally *tally = user;

	tally->used_blocks += used && size == tlsf_block_size(ptr);
	tally->free_blocks += !used;
	tally->free_bytes += used ? 0 : size;
}

static struct tally tally_of(pool_t pool)
{
	struct tally tally = { 0, 0, 0 };

	tlsf_walk_pool(pool, count, &tally);
	return tally;
}

static bool is_in(const void *ptr, const void *pool)
{
	return (uintptr_t)ptr - (uintptr_t)pool < POOL_BYTES;
}

static void test_no_pool(void)
{
	tlsf_t tlsf = tlsf_create(control);

	require(tlsf == control && !tlsf_check(tlsf));
	require(!tlsf_malloc(tlsf, 1) && !tlsf_memalign(tlsf, 64, 1));
	require(!tlsf_add_pool(tlsf, memory, 8) &&
		!tlsf_add_pool(tlsf, NULL, 99));
	require(!tlsf_create(NULL) && !tlsf_create_with_pool(control, 100));
	tlsf_destroy(tlsf);
}

static void test_one_buffer(void)
{
	tlsf_t tlsf = tlsf_create_with_pool(memory, sizeof(memory));
	pool_t pool = tlsf_get_pool(tlsf);
	void *block = tlsf_malloc(tlsf, 100);

	require(tlsf == memory && pool == memory + tlsf_size());
	require(block > pool && (uintptr_t)block % tlsf_align_size() == 0);
	require(tlsf_block_size(block) >= 100 && !tlsf_block_size(NULL));
	require(tally_of(pool).used_blocks == 1 && !tlsf_check_pool(pool));
	tlsf_free(tlsf, block);
	require(tally_of(pool).free_blocks == 1 && !tally_of(pool).used_blocks);
	tlsf_destroy(tlsf);
}

static void test_nothing(void)
{
	tlsf_t tlsf = tlsf_create_with_pool(memory, sizeof(memory));
	void *block = tlsf_realloc(tlsf, NULL, 10);

	require(block && !tlsf_realloc(tlsf, block, 0));
	require(!tlsf_malloc(tlsf, 0) && !tlsf_memalign(tlsf, 64, 0));
	require(!tlsf_realloc(tlsf, NULL, 0));
	require(!tlsf_malloc(tlsf, tlsf_block_size_max()));
	tlsf_free(NULL, NULL);
	require(!tally_of(tlsf_get_pool(tlsf)).used_blocks);
	tlsf_destroy(tlsf);
}

static void test_overheads(void)
{
	for (size_t size = 1; size < 3000; size += 37) {
		tlsf_t tlsf = tlsf_create(control);
		size_t bytes = size + tlsf_block_size_min() +
			       tlsf_alloc_overhead() + tlsf_pool_overhead();

		require(tlsf_add_pool(tlsf, memory + size % 64, bytes));
		require(tlsf_malloc(tlsf, size) && !tlsf_check(tlsf));
		tlsf_destroy(tlsf);
	}
}

static void test_pools_side_by_side(void)
{
	tlsf_t tlsf = tlsf_create(control);
	pool_t low = tlsf_add_pool(tlsf, memory, POOL_BYTES);
	pool_t high = tlsf_add_pool(tlsf, memory + POOL_BYTES, POOL_BYTES);
	size_t free_bytes = tally_of(low).free_bytes, in_low = 0, all = 0;
	uint64_t seed = 1;
	void *blocks[200];

	require(low == memory && high == memory + POOL_BYTES);
	require(!tlsf_malloc(tlsf, POOL_BYTES));
	while ((blocks[all] =
			tlsf_malloc(tlsf, 128 + random_below(&seed, 200)))) {
		require(is_in(blocks[all], low) || is_in(blocks[all], high));
		in_low += is_in(blocks[all++], low);
	}
	require(in_low && tally_of(low).used_blocks == in_low);
	require(all > in_low && tally_of(high).used_blocks == all - in_low);
	while (all--)
		tlsf_free(tlsf, blocks[all]);
	require(tally_of(low).free_bytes == free_bytes);

	tlsf_remove_pool(tlsf, high);
	memset(high, 0xff, POOL_BYTES);
	require(is_in(blocks[0] = tlsf_memalign(tlsf, 256, 9000), low));
	require(!tlsf_malloc(tlsf, 9000) && !tlsf_check(tlsf));
	tlsf_free(tlsf, blocks[0]);
	tlsf_remove_pool(tlsf, low);
	require(!tlsf_malloc(tlsf, 1) && !tlsf_check(tlsf));
	require(tlsf_add_pool(tlsf, high, POOL_BYTES) &&
		tlsf_malloc(tlsf, 9000));
	tlsf_destroy(tlsf);
}

static void free_used(void *ptr, size_t size, int used, void *tlsf)
{
	(void)size;
	if (used)
		tlsf_free(tlsf, ptr);
}

static void test_walker_frees(void)
{
	tlsf_t tlsf = tlsf_create_with_pool(memory, sizeof(memory));
	uint64_t seed = 1;
	void *blocks[60];

	for (size_t i = 0; i < 60; i++)
		blocks[i] = tlsf_malloc(tlsf, 1 + random_below(&seed, 200));
	for (size_t i = 0; i < 60; i += 1 + random_below(&seed, 4))
		tlsf_free(tlsf, blocks[i]);
	tlsf_walk_pool(tlsf_get_pool(tlsf), free_used, tlsf);
	require(tally_of(tlsf_get_pool(tlsf)).free_blocks == 1);
	require(!tally_of(tlsf_get_pool(tlsf)).used_blocks &&
		!tlsf_check(tlsf));
	tlsf_destroy(tlsf);
}

static void test_small_buffers(void)
{
	size_t made = 0;

	for (size_t size = 0; size <= sizeof(control); size += 1 + size / 16) {
		if (tlsf_pool_init_empty(control, size))
			continue;
		require(!malloc_ex(0, control) && !tlsf_pool_check(control));
		require(add_new_area(memory, sizeof(memory), control) >
			POOL_BYTES);
		require(malloc_ex(POOL_BYTES, control) &&
			!tlsf_pool_check(control));
		tlsf_destroy(control);
		made++;
	}
	require(made > 40 && tlsf_pool_init_empty(control, 50));
}

int main(void)
{
	tap_run("Conte: with no pool, nothing is served", test_no_pool);
	tap_run("Conte: control and pool in one buffer", test_one_buffer);
	tap_run("Conte: 0 bytes give NULL", test_nothing);
	tap_run("Conte: the stated overheads are enough", test_overheads);
	tap_run("Conte: pools stay apart, and can be removed",
		test_pools_side_by_side);
	tap_run("Conte: a walker may free", test_walker_frees);
	tap_run("an empty pool of any size takes areas", test_small_buffers);
	return tap_done();
}
