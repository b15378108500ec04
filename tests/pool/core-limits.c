// SPDX-License-Identifier: MIT
/* The edges: the smallest pool, a full one, and input that must be refused. */
#include "arena.h"

#define GUARD 64

static void test_one_kib(void)
{
	for (size_t offset = 0; offset < 2 * POOL_ALIGN; offset++) {
		void *pool = arena + offset;
		size_t largest = tlsf_pool_init(pool, 1024);

		require(largest != REFUSED && largest >= 256);
		require(largest == tlsf_pool_largest(pool));
		require_largest_exact(pool);
	}
}

static void try_tiny_pool(size_t offset, size_t size)
{
	unsigned char *pool = arena + GUARD + offset;

	memset(arena, 0xa5, GUARD + offset + size + GUARD);
	if (tlsf_pool_init(pool, size) == REFUSED)
		require(all_bytes_are(pool, size, 0xa5));
	else
		require_largest_exact(pool);
	require(all_bytes_are(arena, GUARD + offset, 0xa5));
	require(all_bytes_are(pool + size, GUARD, 0xa5));
}

static void test_tiny_pools(void)
{
	for (size_t offset = 0; offset < POOL_ALIGN; offset += 3) {
		for (size_t size = 0; size < 1024; size++)
			try_tiny_pool(offset, size);
	}
}

static void test_bad_pools(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);

	require(tlsf_pool_init(NULL, ARENA_SIZE) == REFUSED);
	require(init_memory_pool(ARENA_SIZE, NULL) == REFUSED);
	for (size_t less = 0; less < 1024; less++)
		require(tlsf_pool_init(pool, SIZE_MAX - less) == REFUSED);
	require(tlsf_pool_init(pool, SIZE_MAX / 4 * 3) == REFUSED);
	require(layout_of(pool) == layout);
}

static void test_init_forgets(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);

	exhaust(pool);
	require(tlsf_pool_init(pool, ARENA_SIZE) != REFUSED);
	require(layout_of(pool) == layout);
	require(get_max_size(pool) == get_used_size(pool));
}

/* Returns the last block of a chain that fills the pool. */
static void **fill_with(void *pool, size_t size)
{
	void **chain = NULL;
	void **block;

	while ((block = malloc_ex(size, pool))) {
		*block = chain;
		chain = block;
	}
	return chain;
}

static void test_full_pool(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);
	void **chain = fill_with(pool, sizeof(void *));

	require(is_intact(pool) && !stats_of(pool).free);
	require(!tlsf_pool_largest(pool) && !free_blocks(pool));
	require(!malloc_ex(0, pool) && !calloc_ex(1, 1, pool));
	require(!memalign_ex(64, 1, pool) && !realloc_ex(chain, 200, pool));
	while (chain) {
		void **next = *chain;

		free_ex(chain, pool);
		chain = next;
	}
	require(layout_of(pool) == layout);
}

static void test_freed_block_fits(void)
{
	for (size_t size = sizeof(void *); size < ARENA_SIZE / 6;
	     size += size / 16 + 1) {
		void *pool = fresh_pool(ARENA_SIZE);
		void *middle = *fill_with(pool, size);

		exhaust(pool);
		free_ex(middle, pool);
		require(malloc_ex(size, pool) == middle);
		require(is_intact(pool));
	}
}

static void test_size_zero(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);
	void *first = malloc_ex(0, pool);
	void *second = memalign_ex(128, 0, pool);

	require(first && second && first != second);
	require(stats_of(pool).blocks == 2);
	require(!calloc_ex(0, 1, pool) && !calloc_ex(1, 0, pool));
	require(!realloc_ex(first, 0, pool));
	require(!realloc_aligned_ex(second, 128, 0, pool));
	require(layout_of(pool) == layout);
}

static void test_null_block(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);
	void *block;

	free_ex(NULL, pool);
	tlsf_pool_free_deferred(pool, NULL);
	require(!malloc_usable_size_ex(NULL, pool));
	require(layout_of(pool) == layout);
	block = realloc_aligned_ex(NULL, 256, 10, pool);
	require(block && is_multiple(block, 256));
}

static void refuse_size(void *pool, void *block, size_t size)
{
	require(!malloc_ex(size, pool));
	require(!calloc_ex(1, size, pool) && !calloc_ex(size, size, pool));
	require(!realloc_ex(block, size, pool) &&
		!realloc_ex(NULL, size, pool));
	require(!tlsf_malloc(size) && !tlsf_calloc(size, 1));
	require(!tlsf_realloc(block, size));
	for (size_t align = 1; align; align <<= 1) {
		require(!memalign_ex(align, size, pool));
		require(!realloc_aligned_ex(block, align, size, pool));
	}
}

static void refuse_huge_sizes(void *pool)
{
	void *before = malloc_ex(100, pool);
	void *block = malloc_ex(100, pool);
	size_t layout;

	stamp(block, 100, 1);
	free_ex(before, pool);
	layout = layout_of(pool);
	tlsf_pool_set_default(pool);
	/* The last power is 0, which gives the sizes just below SIZE_MAX. */
	for (size_t power = 4096, last = 1; last; last = power, power <<= 1) {
		for (size_t less = 1; less <= 64; less += 3) {
			refuse_size(pool, block, power - less);
			if (power)
				refuse_size(pool, block, power + less - 1);
		}
	}
	tlsf_pool_set_default(NULL);
	require(layout_of(pool) == layout && is_stamped(block, 100, 1));
}

static void test_huge_sizes(void)
{
	refuse_huge_sizes(fresh_pool(2048));
}

/* A size that has wrapped would show here as a small one. */
static void *grow_never(size_t *size, void *least)
{
	if (*size < *(size_t *)least)
		*(size_t *)least = *size;
	return NULL;
}

static void test_huge_sizes_growing(void)
{
	static size_t least = SIZE_MAX;
	void *pool = fresh_pool(2048);

	require(!tlsf_pool_set_grow(pool, grow_never, &least));
	refuse_huge_sizes(pool);
	require(least >= 4096 - 64 && least != SIZE_MAX);
}

static void test_calloc_overflow(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);

	/* Each product wraps to a size that would fit. */
	for (size_t shift = 1; shift < 8; shift++)
		require(!calloc_ex((SIZE_MAX >> shift) + 2, 1 << shift, pool));
	require(!calloc_ex(SIZE_MAX, SIZE_MAX, pool));
	require(layout_of(pool) == layout);
	require(all_bytes_are(calloc_ex(7, 33, pool), 7 * 33, 0));
}

static void test_bad_alignments(void)
{
	static const size_t bad[] = {
		0, 3, 12, 24, 100, SIZE_MAX - 15, SIZE_MAX
	};
	void *pool = fresh_pool(ARENA_SIZE);
	void *block = malloc_ex(10, pool);
	size_t layout = layout_of(pool);

	for (size_t i = 0; i < COUNT(bad); i++) {
		require(!memalign_ex(bad[i], 8, pool));
		require(!realloc_aligned_ex(block, bad[i], 8, pool));
		require(!realloc_aligned_ex(block, bad[i], 0, pool));
	}
	require(layout_of(pool) == layout);
}

static void test_every_alignment(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);
	size_t used = get_used_size(pool);

	for (size_t align = 1; align; align <<= 1) {
		void *block = memalign_ex(align, 24, pool);

		require(block || align > ARENA_SIZE / 2);
		require(is_multiple(block, align));
		require(get_used_size(pool) - used < 128);
		free_ex(block, pool);
		require(layout_of(pool) == layout);
	}
}

static void test_usable_size(void)
{
	void *pool = fresh_pool(ARENA_SIZE);

	for (size_t size = 0; size < 300; size++) {
		void *block = malloc_ex(size, pool);
		void *fence = malloc_ex(0, pool);
		size_t usable = malloc_usable_size_ex(block, pool);

		require(usable >= size && is_multiple(block, POOL_ALIGN));
		stamp(block, usable, 3);
		require(is_intact(pool));
		block = realloc_ex(block, usable + 1, pool);
		require(is_stamped(block, usable, 3));
		free_ex(block, pool);
		free_ex(fence, pool);
	}
}

int main(void)
{
	tap_run("1 KiB is enough for a pool, at any address", test_one_kib);
	tap_run("a smaller buffer works or is left alone", test_tiny_pools);
	tap_run("NULL and impossible buffers are refused", test_bad_pools);
	tap_run("init forgets what the buffer held", test_init_forgets);
	tap_run("a full pool refuses, and empties again", test_full_pool);
	tap_run("a freed block serves its size again", test_freed_block_fits);
	tap_run("size 0", test_size_zero);
	tap_run("NULL for a block", test_null_block);
	tap_run("huge sizes change nothing", test_huge_sizes);
	tap_run("huge sizes do not wrap in growth", test_huge_sizes_growing);
	tap_run("calloc refuses an overflow, and zeroes", test_calloc_overflow);
	tap_run("bad alignments change nothing", test_bad_alignments);
	tap_run("every alignment, without the padding", test_every_alignment);
	tap_run("the usable size is writable and kept", test_usable_size);
	return tap_done();
}
