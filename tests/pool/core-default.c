// SPDX-License-Identifier: MIT
/* The default pool, and the lifetimes of pools. */
#include "arena.h"

#define HALF (ARENA_SIZE / 2)

static unsigned char *const one = arena + 1;
static unsigned char *const other = arena + HALF + 1;

static void make_default(void *pool)
{
	require(init_memory_pool(HALF - 1, pool) != REFUSED);
}

static bool served_by(void *pool)
{
	void *block = tlsf_malloc(10);

	tlsf_free(block);
	return is_within(block, pool, HALF) && is_intact(pool);
}

static void test_choosing(void)
{
	require(!tlsf_pool_set_default(NULL));
	make_default(one);
	require(served_by(one));
	require(tlsf_pool_init(other, HALF - 1) != REFUSED && served_by(one));
	require(init_memory_pool(10, other) == REFUSED && served_by(one));
	require(tlsf_pool_set_default(other) == one && served_by(other));
	require(tlsf_pool_set_default(NULL) == other && !served_by(other));
}

static void test_calls(void)
{
	size_t layout;
	void *block;

	memset(arena, 0xa5, sizeof(arena));
	make_default(one);
	layout = layout_of(one);
	block = tlsf_calloc(10, 10);
	require(all_bytes_are(block, 100, 0) && is_multiple(block, POOL_ALIGN));
	require(!tlsf_realloc(block, HALF) && all_bytes_are(block, 100, 0));
	require(!tlsf_realloc(block, 0));
	require(!tlsf_calloc(0, 1) && !tlsf_calloc(SIZE_MAX / 2 + 2, 2));
	require(!tlsf_malloc(HALF));
	block = tlsf_realloc(NULL, 0);
	require(block);
	tlsf_free(block);
	tlsf_free(NULL);
	require(layout_of(one) == layout);
}

static void test_earlier_default(void)
{
	size_t usable;
	void *block, *fence;

	make_default(one);
	block = tlsf_malloc(100);
	fence = tlsf_malloc(0);
	usable = malloc_usable_size_ex(block, one);
	stamp(block, usable, 9);
	make_default(other);

	block = tlsf_realloc(block, 500);
	require(is_within(block, one, HALF) && is_stamped(block, usable, 9));
	block = realloc_ex(block, 50, one);
	tlsf_free(block);
	tlsf_pool_set_default(NULL);
	tlsf_free(fence);
	require(!stats_of(one).blocks && is_intact(one));
	require(get_max_size(other) == get_used_size(other));
}

static void test_mixing_calls(void)
{
	size_t layout;

	make_default(one);
	layout = layout_of(one);
	tlsf_free(malloc_ex(10, one));
	free_ex(tlsf_malloc(10), one);
	free_ex(tlsf_realloc(malloc_ex(10, one), 200), one);
	require(layout_of(one) == layout);
}

static void test_destroy_keeps_serving(void)
{
	void *block;

	make_default(one);
	block = tlsf_malloc(100);
	stamp(block, 100, 2);
	for (int i = 0; i < 3; i++) {
		destroy_memory_pool(one);
		require(served_by(one) && is_stamped(block, 100, 2));
	}
	destroy_memory_pool(NULL);
	tlsf_free(block);
	require(!stats_of(one).blocks);
}

static void test_nested(void)
{
	void *outer = fresh_pool(ARENA_SIZE);
	size_t layout = layout_of(outer);
	void *inner, *block;

	tlsf_pool_set_default(outer);
	inner = tlsf_malloc(HALF);
	require(init_memory_pool(HALF, inner) != REFUSED);
	block = tlsf_malloc(100);
	require(stats_of(inner).blocks == 1 && stats_of(outer).blocks == 1);
	tlsf_pool_set_default(outer);
	tlsf_free(block);
	require(!stats_of(inner).blocks && stats_of(outer).blocks == 1);
	exhaust(inner);
	require(is_intact(inner) && is_intact(outer));

	tlsf_pool_set_default(inner);
	tlsf_free(inner);
	require(layout_of(outer) == layout);
}

static void test_dropped(void)
{
	void *block;

	make_default(one);
	block = tlsf_malloc(10);
	make_default(other);
	require(tlsf_malloc(10));
	tlsf_pool_set_default(one);
	memset(other, 0xff, HALF - 1);

	tlsf_free(block);
	destroy_memory_pool(one);
	require(served_by(one) && all_bytes_are(other, HALF - 1, 0xff));
}

int main(void)
{
	tap_run("choosing and clearing the default", test_choosing);
	tap_run("the calls that take no pool", test_calls);
	tap_run("blocks of an earlier default go home", test_earlier_default);
	tap_run("both families of calls mix", test_mixing_calls);
	tap_run("a destroyed buffer keeps serving", test_destroy_keeps_serving);
	tap_run("a pool nested in a block", test_nested);
	tap_run("a pool dropped without destroy is forgotten", test_dropped);
	return tap_done();
}
