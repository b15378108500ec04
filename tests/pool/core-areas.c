// SPDX-License-Identifier: MIT
/* Adding, joining and removing areas. */
#include "arena.h"

#define FIRST 1024 /* The pool's own buffer. */
#define PART ((size_t)(ARENA_SIZE - FIRST) / 4 - 3)

/* The parts touch each other at odd addresses, but not the first buffer. */
static unsigned char *part(size_t index)
{
	return arena + FIRST + 5 + index * PART;
}

static void add(void *pool, void *area, size_t size)
{
	size_t free_before = stats_of(pool).free;
	size_t gained = add_new_area(area, size, pool);

	require(gained != REFUSED && is_intact(pool));
	require(stats_of(pool).free == free_before + gained);
}

static void test_separate_area(void)
{
	void *pool = fresh_pool(FIRST);
	void *kept = malloc_ex(50, pool);

	stamp(kept, 50, 1);
	add(pool, part(0), 4 * PART);
	require(tlsf_pool_largest(pool) > 3 * PART);
	require_largest_exact(pool);
	require(is_within(malloc_ex(3 * PART, pool), part(0), PART));
	require(is_stamped(kept, 50, 1));
}

static void test_join_in_any_order(void)
{
	for (size_t order = 0; order < 4 * 4 * 4 * 4; order++) {
		size_t seen = 0;
		void *pool;

		for (size_t turn = 0; turn < 4; turn++)
			seen |= 1 << (order >> 2 * turn & 3);
		if (seen != 15)
			continue;
		pool = fresh_pool(FIRST);
		for (size_t turn = 0; turn < 4; turn++)
			add(pool, part(order >> 2 * turn & 3), PART);
		require(tlsf_pool_largest(pool) > 3 * PART);
		require_largest_exact(pool);
	}
}

static void test_join_to_first_buffer(void)
{
	size_t whole = tlsf_pool_largest(fresh_pool(ARENA_SIZE));
	void *pool = fresh_pool(FIRST);

	for (size_t at = FIRST; at < ARENA_SIZE; at += 64)
		add(pool, arena + at, 64);
	require(free_blocks(pool) == 1);
	require(tlsf_pool_largest(pool) == whole);
}

static void test_join_between_used_blocks(void)
{
	void *pool = fresh_pool(FIRST);

	add(pool, part(0), PART);
	add(pool, part(2), PART);
	exhaust(pool);
	add(pool, part(1), PART);
	require_largest_exact(pool);
}

/* The table grows by more than the bridge between the two areas gives. */
static void test_join_that_costs(void)
{
	void *pool = fresh_pool(FIRST);

	add(pool, part(0), 2 * PART - 40);
	add(pool, part(2), 2 * PART);
	require(add_new_area(part(2) - 40, 40, pool) < 256);
	require(tlsf_pool_largest(pool) > 3 * PART && is_intact(pool));
}

static void test_no_join_across_control(void)
{
	void *pool = arena + ARENA_SIZE / 2;

	require(tlsf_pool_init(pool, ARENA_SIZE / 2) != REFUSED);
	add(pool, arena, ARENA_SIZE / 2);
	require(free_blocks(pool) == 2);
	require(tlsf_pool_largest(pool) < ARENA_SIZE / 2);
	require_largest_exact(pool);
}

static void test_bad_areas(void)
{
	void *pool = fresh_pool(FIRST);
	void *block = malloc_ex(200, pool);
	size_t layout;

	add(pool, part(1), PART);
	layout = layout_of(pool);
	require(add_new_area(NULL, PART, pool) == REFUSED);
	require(add_new_area(part(3), 0, pool) == REFUSED);
	require(add_new_area(part(3), 4 * HEADER, pool) == REFUSED);
	for (size_t less = 0; less < 256; less++)
		require(add_new_area(part(3), SIZE_MAX - less, pool) ==
			REFUSED);
	require(add_new_area((void *)-1024, 2048, pool) == REFUSED);

	require(add_new_area(pool, FIRST, pool) == REFUSED);
	require(add_new_area(block, 200, pool) == REFUSED);
	require(add_new_area(arena + FIRST - 1, 300, pool) == REFUSED);
	require(add_new_area(part(1), PART, pool) == REFUSED);
	require(add_new_area(part(0), PART + 1, pool) == REFUSED);
	require(add_new_area(part(2) - 1, PART, pool) == REFUSED);
	require(add_new_area(part(0), 3 * PART, pool) == REFUSED);
	require(layout_of(pool) == layout);
	require(all_bytes_are(part(0), PART, 0xa5));
	require(all_bytes_are(part(2), 2 * PART, 0xa5));
}

static void try_tiny_area(size_t offset, size_t size)
{
	unsigned char *area = part(0) + offset;
	void *pool = arena;

	require(tlsf_pool_init(pool, FIRST) != REFUSED);
	exhaust(pool);
	memset(part(0), 0xa5, 512);
	if (add_new_area(area, size, pool) == REFUSED) {
		require(size < 8 * HEADER + 3 * POOL_ALIGN);
		require(all_bytes_are(area, size, 0xa5) && is_intact(pool));
	} else {
		require_largest_exact(pool);
	}
	require(all_bytes_are(part(0), offset, 0xa5));
	require(all_bytes_are(area + size, 64, 0xa5));
}

static void test_tiny_areas(void)
{
	for (size_t offset = 0; offset < POOL_ALIGN; offset++) {
		for (size_t size = 0; size < 200; size++)
			try_tiny_area(offset, size);
	}
}

static void take_back(void *pool, void *area, size_t size)
{
	require(!tlsf_pool_remove_area(pool, area, size));
	memset(area, 0xff, size);
	require(is_intact(pool));
}

static void test_remove(void)
{
	void *pool = fresh_pool(FIRST);
	size_t capacity = stats_of(pool).capacity;

	for (int round = 0; round < 3; round++) {
		add(pool, part(0), 4 * PART);
		take_back(pool, part(0), 4 * PART);
		require(stats_of(pool).capacity == capacity);
		require(!malloc_ex(FIRST, pool));
		require_largest_exact(pool);
	}
}

static void test_remove_joined(void)
{
	for (size_t first = 0; first < 4; first++) {
		void *pool = fresh_pool(FIRST);
		size_t capacity = stats_of(pool).capacity;

		for (size_t i = 0; i < 4; i++)
			add(pool, part(i), PART);
		for (size_t i = 0; i < 4; i++)
			take_back(pool, part((first + i) % 4), PART);
		require(stats_of(pool).capacity == capacity);
	}
}

static void test_remove_refused(void)
{
	void *pool = fresh_pool(FIRST);
	size_t layout;
	void *block;

	add(pool, part(0), 2 * PART);
	block = malloc_ex(PART + PART / 2, pool);
	layout = layout_of(pool);
	require(tlsf_pool_remove_area(pool, part(0), 2 * PART) == -1);
	require(tlsf_pool_remove_area(pool, part(1), PART) == -1);
	require(layout_of(pool) == layout);

	free_ex(block, pool);
	layout = layout_of(pool);
	require(tlsf_pool_remove_area(pool, NULL, PART) == -1);
	require(tlsf_pool_remove_area(pool, pool, FIRST) == -1);
	require(tlsf_pool_remove_area(pool, part(3), PART) == -1);
	require(tlsf_pool_remove_area(pool, part(0), 0) == -1);
	require(tlsf_pool_remove_area(pool, part(0), SIZE_MAX) == -1);
	require(tlsf_pool_remove_area(pool, part(0), 2 * PART + 1) == -1);
	require(tlsf_pool_remove_area(pool, part(0) - 1, 2 * PART) == -1);
	/* What would be left is too small to be an area. */
	require(tlsf_pool_remove_area(pool, part(0), 2 * PART - 1) == -1);
	require(tlsf_pool_remove_area(pool, part(0) + 1, 2 * PART - 1) == -1);
	require(layout_of(pool) == layout);
}

/* The table has moved to the area, and its old place has been given out. */
static void test_remove_needs_room(void)
{
	void *pool = fresh_pool(FIRST);
	size_t layout;
	void *block;

	add(pool, part(0), 4 * PART);
	block = malloc_ex(tlsf_pool_largest(pool), pool);
	exhaust(pool);
	free_ex(block, pool);
	layout = layout_of(pool);
	require(tlsf_pool_remove_area(pool, part(0), 4 * PART) == -1);
	require(layout_of(pool) == layout);
}

/* At some fill, the table's new block is padded beyond its old one. */
static void test_remove_moves_table(void)
{
	for (size_t spare = 0; spare < 256; spare += HEADER) {
		void *pool = fresh_pool(3000);

		add(pool, arena + 3000, 64);
		require(malloc_ex(tlsf_pool_largest(pool) - spare, pool));
		tlsf_pool_reset_peak(pool);
		tlsf_pool_remove_area(pool, arena + 3000, 64);
		require(get_max_size(pool) >= get_used_size(pool));
		require(is_intact(pool));
	}
}

/* Every range of a joined area that has one small block in its middle. */
static void test_remove_any_range(void)
{
	for (size_t start = 0; start < 512; start += 16) {
		for (size_t end = start + 16; end <= 512; end += 16) {
			void *pool = fresh_pool(FIRST);
			char *front, *live, *from = (char *)part(0) + start;
			size_t layout;

			exhaust(pool);
			add(pool, part(0), 512);
			front = malloc_ex(200, pool);
			live = malloc_ex(1, pool);
			require(is_within(live, part(0), 512));
			free_ex(front, pool);
			layout = layout_of(pool);
			if (tlsf_pool_remove_area(pool, from, end - start)) {
				require(layout_of(pool) == layout);
			} else {
				require(!is_within(live, from, end - start));
				memset(from, 0xff, end - start);
			}
			require(is_intact(pool));
		}
	}
}

int main(void)
{
	tap_run("a small pool uses all of a large area", test_separate_area);
	tap_run("areas join in any order", test_join_in_any_order);
	tap_run("a buffer extended bit by bit is as good as a whole one",
		test_join_to_first_buffer);
	tap_run("an area fits between full ones",
		test_join_between_used_blocks);
	tap_run("the gain is never negative", test_join_that_costs);
	tap_run("no block spans the control block",
		test_no_join_across_control);
	tap_run("bad and overlapping areas change nothing", test_bad_areas);
	tap_run("a tiny area works or is left alone", test_tiny_areas);
	tap_run("an empty area can be taken back", test_remove);
	tap_run("joined areas can be taken back singly", test_remove_joined);
	tap_run("a refused removal changes nothing", test_remove_refused);
	tap_run("no range takes a live block along", test_remove_any_range);
	tap_run("an area stays if the pool needs it for its table",
		test_remove_needs_room);
	tap_run("a removal keeps the peak above the use",
		test_remove_moves_table);
	return tap_done();
}
