// SPDX-License-Identifier: MIT
/* The heaps in firmware that links no table, lock or port. */
#include <core/pool.h>
#include <internal/heaps.h>

#include "../../pool/inspect.h"

static _Alignas(16) char memory[2][4096];

static void test_no_heap(void)
{
	require(tlsf_heap_lookup(0) == -1 && !tlsf_heap_malloc(0, 1));
	require(!tlsf_heap_extend(memory[0], 8));
	require(tlsf_heap_install(memory[0], 8, 0) == -1);
}

static void test_other_heap_first(void)
{
	void *ptr;

	require(tlsf_heap_install(memory[1], sizeof(memory[1]), 9) == 1);
	ptr = tlsf_heap_malloc(1, 100);
	require(is_within(ptr, memory[1], sizeof(memory[1])));
	tlsf_heap_free(0, ptr);
	require(!tlsf_heap_stats(1).blocks);
}

static void test_extend_makes_default(void)
{
	require(tlsf_heap_extend(memory[0], sizeof(memory[0])));
	require(tlsf_heap_address_from_index(0) == memory[0]);
}

/* With a handle out and two heaps, no free trusts the index. */
static void test_wrong_index(void)
{
	void *ptr = tlsf_heap_malloc(1, 100);

	ptr = tlsf_heap_realloc(0, ptr, 200);
	require(tlsf_heap_usable_size(ptr) >= 200);
	require(is_within(ptr, memory[1], sizeof(memory[1])));
	tlsf_heap_free(0, ptr);
	require(!tlsf_heap_stats(1).blocks && is_intact(memory[1]));
}

/* The fast way gives up on a pool that has a deferred free to do. */
static void test_aligned_after_deferring(void)
{
	void *ptr = tlsf_heap_malloc(0, 2048);

	tlsf_pool_free_deferred(memory[0], ptr);
	ptr = tlsf_heap_memalign(0, 64, 2048);
	require(ptr && is_multiple(ptr, 64) && tlsf_heap_stats(0).blocks == 1);
}

static void test_empty_pool(void)
{
	static _Alignas(16) char buffer[16 << 10];
	char *control = buffer, *area = buffer + (8 << 10);

	require(tlsf_pool_init_empty(control, 8) == -1);
	require(tlsf_pool_init_empty(control, sizeof(struct pool) + 64) == -1);
	require(!tlsf_pool_init_empty(control, 6656));
	require(!malloc_ex(1, control));
	require(add_new_area(area, 4096, control) != REFUSED);
	require(is_within(malloc_ex(1, control), area, 4096));
	require(is_intact(control));
}

int main(void)
{
	tap_run("there is no heap at first", test_no_heap);
	tap_run("another heap can come before heap 0", test_other_heap_first);
	tap_run("the first region makes heap 0", test_extend_makes_default);
	tap_run("a block stays in its heap", test_wrong_index);
	tap_run("an aligned request reclaims", test_aligned_after_deferring);
	tap_run("an empty pool serves from its first area", test_empty_pool);
	return tap_done();
}
