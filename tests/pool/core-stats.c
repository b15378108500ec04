// SPDX-License-Identifier: MIT
/* Statistics, and walking and printing the blocks. */
#include <stdarg.h>

#include "arena.h"

static void test_empty(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	struct tlsf_stats stats = stats_of(pool);

	require(stats.capacity < ARENA_SIZE &&
		stats.capacity > ARENA_SIZE - 512);
	require(stats.used == get_used_size(pool) && stats.peak == stats.used);
	require(stats.used + stats.free == stats.capacity);
	require(stats.free == tlsf_pool_largest(pool) + HEADER);
	require(!stats.blocks && !stats.failures);
}

static void test_full(void)
{
	void *pool = fresh_pool(ARENA_SIZE / 2);
	struct tlsf_stats stats;

	exhaust(pool);
	require(add_new_area(arena + ARENA_SIZE / 2 + 1, 500, pool) != REFUSED);
	exhaust(pool);
	stats = stats_of(pool);
	require(stats.used == stats.capacity && stats.peak == stats.used);
	require(!stats.free && stats.blocks == 2 && is_intact(pool));
}

static void test_used(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t empty = get_used_size(pool);
	void *block = NULL;

	for (size_t size = 1; size < 1000; size = size * 7 % 1009) {
		block = realloc_ex(block, size, pool);
		require(get_used_size(pool) ==
			empty + malloc_usable_size_ex(block, pool) + HEADER);
	}
	free_ex(block, pool);
	require(get_used_size(pool) == empty);
}

static void test_peak(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	void *block = malloc_ex(1000, pool);
	size_t peak = get_used_size(pool);

	free_ex(block, pool);
	block = malloc_ex(100, pool);
	require(get_max_size(pool) == peak);
	tlsf_pool_reset_peak(pool);
	require(get_max_size(pool) == get_used_size(pool));
	require(realloc_ex(block, 500, pool) == block);
	require(get_max_size(pool) == get_used_size(pool));
	require(get_max_size(pool) < peak);
}

static void test_failures(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	void *block = malloc_ex(1, pool);

	require(!malloc_ex(ARENA_SIZE, pool) && !malloc_ex(SIZE_MAX, pool));
	require(!calloc_ex(ARENA_SIZE, 1, pool));
	require(!memalign_ex(256, ARENA_SIZE, pool));
	require(!realloc_ex(block, ARENA_SIZE, pool));
	require(stats_of(pool).failures == 5);
	require(!memalign_ex(3, 1, pool) && !calloc_ex(0, 0, pool));
	require(stats_of(pool).failures == 5 && stats_of(pool).blocks == 1);
}

static struct {
	void *ptr;
	size_t size;
	int used;
} visits[4];

static size_t visit_count;

static int note_visit(void *ptr, size_t size, int used, void *stop_at)
{
	require(visit_count < COUNT(visits));
	visits[visit_count].ptr = ptr;
	visits[visit_count].size = size;
	visits[visit_count++].used = used;
	return ptr == stop_at ? -7 : 0;
}

static void test_walk(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	void *hole = malloc_ex(100, pool);
	void *block = malloc_ex(200, pool);

	free_ex(hole, pool);
	require(!tlsf_pool_walk(pool, note_visit, NULL) && visit_count == 3);
	require(visits[0].ptr == hole && !visits[0].used);
	require(visits[1].ptr == block && visits[1].used);
	require(visits[1].size == malloc_usable_size_ex(block, pool));
	require(visits[2].size == tlsf_pool_largest(pool) && !visits[2].used);

	visit_count = 0;
	require(tlsf_pool_walk(pool, note_visit, block) == -7);
	require(visit_count == 2);
}

static char printed[256];

__attribute__((format(printf, 1, 2))) static int append(const char *format, ...)
{
	size_t length = strlen(printed);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(printed + length, sizeof(printed) - length, format,
		  arguments);
	va_end(arguments);
	return 0;
}

static void test_print(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	char *block = malloc_ex(256 - HEADER, pool);
	struct tlsf_stats stats = stats_of(pool);
	char expected[sizeof(printed)];

	append("pool %p: capacity %lu, used %lu, peak %lu, free %lu, ", pool,
	       (unsigned long)stats.capacity, (unsigned long)stats.used,
	       (unsigned long)stats.peak, (unsigned long)stats.free);
	append("blocks 1, failures 0\n  %p used %lu\n  %p free %lu\n", block,
	       (unsigned long)(256 - HEADER), block + 256,
	       (unsigned long)tlsf_pool_largest(pool));
	memcpy(expected, printed, sizeof(printed));
	printed[0] = 0;
	tlsf_pool_print(pool, append);
	require(!strcmp(printed, expected));
}

int main(void)
{
	tap_run("statistics of an empty pool", test_empty);
	tap_run("statistics of a full pool with an added area", test_full);
	tap_run("use counts headers, and does not drift", test_used);
	tap_run("the peak holds until it is reset", test_peak);
	tap_run("only want of memory counts as a failure", test_failures);
	tap_run("a walk goes in address order and can stop", test_walk);
	tap_run("the printed map", test_print);
	return tap_done();
}
