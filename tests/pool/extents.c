// SPDX-License-Identifier: MIT
/* Which bytes a pool touches, from the smallest buffer to 1 TiB. */
#include "pages.h"

#define END (64 * KIB) /* How much of a buffer counts as one of its ends. */

static unsigned char *space;
static size_t space_size;

static void try_pool(void *pool, size_t size)
{
	if (tlsf_pool_init(pool, size) == REFUSED) {
		require(size < KIB);
		return;
	}
	require_largest_exact(pool);
	memset(malloc_ex(tlsf_pool_largest(pool), pool), 0xff, 1);
	require(is_intact(pool));
}

static void test_guarded_pools(void)
{
	unsigned char *page = map_guarded(PAGE);

	for (size_t size = 0; size <= 2 * KIB; size++) {
		for (size_t offset = 0; offset < 2 * POOL_ALIGN; offset++) {
			try_pool(page + offset, size);
			try_pool(page + PAGE - size - offset, size);
		}
	}
}

static void test_guarded_areas(void)
{
	unsigned char *page = map_guarded(PAGE);
	static char pool[KIB];

	for (size_t size = 0; size <= PAGE; size += size < KIB ? 1 : 61) {
		unsigned char *const areas[] = { page, page + PAGE - size };

		require(tlsf_pool_init(pool, sizeof(pool)) != REFUSED);
		for (size_t i = 0; i < COUNT(areas); i++) {
			if (add_new_area(areas[i], size, pool) != REFUSED)
				require_largest_exact(pool);
			exhaust(pool);
		}
		require(is_intact(pool));
	}
}

/* A buffer of which only the two ends may be touched. */
static void *hollow(size_t size)
{
	require(!mprotect(space, space_size, PROT_NONE));
	open_pages(space, END);
	open_pages(space + size - END, END);
	return space;
}

static void try_hollow_pool(size_t size)
{
	void *pool = hollow(size);
	size_t largest = tlsf_pool_init(pool, size);

	require(largest != REFUSED && largest > size - END);
	require(largest == tlsf_pool_largest(pool));
	require_largest_exact(pool);
}

static void try_hollow_area(size_t size)
{
	static char pool[KIB];
	void *area = hollow(size);
	size_t gained;

	require(tlsf_pool_init(pool, sizeof(pool)) != REFUSED);
	gained = add_new_area(area, size, pool);
	require(gained != REFUSED && gained > size - END);
	require(tlsf_pool_largest(pool) > size - END);
	require_largest_exact(pool);
	require(!tlsf_pool_remove_area(pool, area, size) && is_intact(pool));
}

static void around_each_power(void (*try)(size_t size))
{
	static const int offsets[] = { -4096, -17, -1, 0, 1, 16, 300, 9000 };

	for (size_t power = MIB; power < space_size; power *= 2) {
		for (size_t i = 0; i < COUNT(offsets); i++)
			try(power + offsets[i]);
	}
}

static void test_large_pools(void)
{
	around_each_power(try_hollow_pool);
}

static void test_large_areas(void)
{
	around_each_power(try_hollow_area);
}

static void test_large_blocks(void)
{
	void *pool = hollow(space_size);
	size_t layout;

	require(tlsf_pool_init(pool, space_size) != REFUSED);
	layout = layout_of(pool);
	for (size_t size = MIB; size < space_size / 4; size *= 2) {
		unsigned char *block;

		open_pages(space + size, END);
		block = malloc_ex(size + 1, pool);
		require(malloc_usable_size_ex(block, pool) > size);
		require(get_used_size(pool) > size);
		open_pages(space + 2 * size, END);
		require(realloc_ex(block, 2 * size, pool) == block);
		require(is_intact(pool));
		free_ex(block, pool);
		require(layout_of(pool) == layout);
	}
}

int main(void)
{
	size_t most = SIZE_BITS == 64 ? MIB * MIB : KIB * MIB;

	tap_run("small pools between guard pages", test_guarded_pools);
	tap_run("small areas between guard pages", test_guarded_areas);

	space_size = most + MIB;
	while (!(space = reserve(space_size)))
		space_size = space_size / 2 + MIB;
	if (space_size < most)
		tap_skip("the largest sizes", "not enough address space");
	tap_run("pools up to 1 TiB, touched only at the ends",
		test_large_pools);
	tap_run("areas up to 1 TiB, likewise, in a 1 KiB pool",
		test_large_areas);
	tap_run("blocks beyond 4 GiB", test_large_blocks);
	return tap_done();
}
