// SPDX-License-Identifier: MIT
/* The lock, growth, failure and misuse hooks, and deferred frees. */
#include "arena.h"

static struct {
	bool locked;
	unsigned long locks;
	size_t grows;
	size_t failures;
	size_t failed_size;
	enum tlsf_misuse misuse;
	void *misused;
} seen;

static unsigned long lock(void *context)
{
	require(context == &seen && !seen.locked);
	seen.locked = true;
	return ++seen.locks;
}

static void unlock(void *context, unsigned long state)
{
	require(context == &seen && seen.locked && state == seen.locks);
	seen.locked = false;
}

static void failed(size_t size, void *context)
{
	require(context == &seen && !seen.locked);
	seen.failures++;
	seen.failed_size = size;
}

static void misused(enum tlsf_misuse kind, void *ptr, size_t size,
		    void *context)
{
	(void)size;
	require(context == &seen && !seen.locked && !seen.misuse);
	seen.misuse = kind;
	seen.misused = ptr;
}

static void *hooked_pool(size_t size)
{
	void *pool = fresh_pool(size);

	memset(&seen, 0, sizeof(seen));
	require(!tlsf_pool_set_lock(pool, lock, unlock, &seen));
	require(!tlsf_pool_set_failure_hook(pool, failed, &seen));
	require(!tlsf_pool_set_misuse_hook(pool, misused, &seen));
	require(!stats_of(pool).blocks);
	return pool;
}

/* Whether the lock was taken and released since the last time of asking. */
static bool took_lock(void)
{
	bool took = seen.locks && !seen.locked;

	seen.locks = 0;
	return took;
}

static void test_calls_lock(void)
{
	void *pool = hooked_pool(ARENA_SIZE / 2);
	void *area = arena + ARENA_SIZE / 2 + 1;
	void *block;

	require(took_lock());
	require(calloc_ex(1, 1, pool) && took_lock());
	require(memalign_ex(64, 1, pool) && took_lock());
	block = malloc_ex(1, pool);
	require(took_lock());
	block = realloc_ex(block, 100, pool);
	require(took_lock());
	free_ex(block, pool);
	require(took_lock());
	require(add_new_area(area, 500, pool) != REFUSED && took_lock());
	require(!tlsf_pool_remove_area(pool, area, 500) && took_lock());
	require(get_used_size(pool) && took_lock());
	require(tlsf_pool_largest(pool) && took_lock());
	require(free_blocks(pool) && took_lock());
	require(is_intact(pool) && took_lock());
	require(!tlsf_pool_reclaim(pool, 1) && took_lock());
	tlsf_pool_reset_peak(pool);
	require(took_lock());
}

static unsigned char *watched;

/* Sees that the lock never covers the writing of the watched byte. */
static unsigned long lock_watching(void *context)
{
	(void)context;
	return *watched;
}

static void unlock_watching(void *context, unsigned long before)
{
	(void)context;
	require(*watched == before);
}

static void test_copy_unlocked(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	unsigned char *block;

	watched = arena + ARENA_SIZE / 4;
	require(!tlsf_pool_set_lock(pool, lock_watching, unlock_watching,
				    NULL));
	block = calloc_ex(1, ARENA_SIZE / 3, pool);
	require(is_within(watched, block, ARENA_SIZE / 3) && !*watched);

	watched = (unsigned char *)malloc_ex(1, pool) + 500;
	memset(block, 1, ARENA_SIZE / 3);
	block = realloc_ex(block, ARENA_SIZE / 3 + 100, pool);
	require(is_within(watched, block, ARENA_SIZE / 3) && *watched == 1);
}

static void test_clearing(void)
{
	void *pool = hooked_pool(ARENA_SIZE);

	require(tlsf_pool_set_lock(pool, lock, NULL, NULL) == -1);
	require(tlsf_pool_set_lock(pool, NULL, unlock, NULL) == -1);
	require(took_lock() && malloc_ex(1, pool) && took_lock());
	require(!tlsf_pool_set_lock(pool, NULL, NULL, NULL));
	require(!tlsf_pool_set_failure_hook(pool, NULL, NULL));
	require(!malloc_ex(ARENA_SIZE, pool));
	require(!took_lock() && !seen.failures && is_intact(pool));
}

static void *grow_exactly(size_t *size, void *area)
{
	require(seen.locked);
	seen.grows++;
	return *size <= ARENA_SIZE - 1100 ? area : NULL;
}

static void test_no_room(void)
{
	void *pool = fresh_pool(1024);
	size_t layout;

	exhaust(pool);
	layout = layout_of(pool);
	require(tlsf_pool_set_lock(pool, lock, unlock, &seen) == -1);
	require(tlsf_pool_set_grow(pool, grow_exactly, NULL) == -1);
	require(tlsf_pool_set_failure_hook(pool, failed, &seen) == -1);
	require(tlsf_pool_set_misuse_hook(pool, misused, &seen) == -1);
	require(layout_of(pool) == layout);
}

static void test_failure_hook(void)
{
	void *pool = hooked_pool(ARENA_SIZE);
	void *block = malloc_ex(1, pool);

	require(block && !seen.failures);
	require(!malloc_ex(SIZE_MAX, pool) && seen.failed_size == SIZE_MAX);
	require(!calloc_ex(2, ARENA_SIZE, pool));
	require(seen.failed_size == 2 * ARENA_SIZE);
	require(!memalign_ex(64, ARENA_SIZE + 1, pool));
	require(seen.failed_size == ARENA_SIZE + 1);
	require(!realloc_ex(block, ARENA_SIZE, pool));
	require(seen.failed_size == ARENA_SIZE && seen.failures == 4);
}

static void test_growth_suffices(void)
{
	for (size_t size = 0; size < ARENA_SIZE / 3; size += size / 8 + 1) {
		for (size_t align = 1; align <= 512; align *= 8) {
			void *pool = hooked_pool(1024);

			require(!tlsf_pool_set_grow(pool, grow_exactly,
						    arena + 1025 + size % 16));
			exhaust(pool);
			require(!seen.grows && memalign_ex(align, size, pool));
			require(seen.grows == 1 && !seen.failures);
			require(!stats_of(pool).failures && is_intact(pool));
		}
	}
}

#define GAP (ARENA_SIZE / 8)

static void *grow_into_gap(size_t *size, void *gap)
{
	if (*size > GAP)
		return NULL;
	*size = GAP;
	seen.grows++;
	return gap;
}

/* The joined area needs a larger table than any of its parts. */
static void test_growth_joins(void)
{
	const size_t side = (ARENA_SIZE - 1100 - GAP) / 2;
	unsigned char *gap = arena + 1100 + side;

	for (size_t size = GAP;; size -= 2 * HEADER) {
		void *pool = hooked_pool(1024);

		require(!tlsf_pool_set_grow(pool, grow_into_gap, gap));
		require(add_new_area(gap + GAP, side, pool) != REFUSED);
		require(add_new_area(gap - side, side, pool) != REFUSED);
		exhaust(pool);
		if (malloc_ex(size, pool))
			return;
		require(size && !seen.grows);
	}
}

static void test_growth_fails(void)
{
	void *const useless[] = { NULL, arena + 512 };

	for (size_t i = 0; i < COUNT(useless); i++) {
		void *pool = hooked_pool(1024);
		size_t layout = layout_of(pool);

		require(!tlsf_pool_set_grow(pool, grow_exactly, useless[i]));
		require(!malloc_ex(1024, pool));
		require(seen.grows == 1 && seen.failures == 1);
		require(stats_of(pool).failures == 1);
		require(layout_of(pool) == layout);
	}
}

static void require_misuse(enum tlsf_misuse kind, const void *ptr)
{
	require(seen.misuse == kind && seen.misused == ptr);
	seen.misuse = 0;
}

/* The bits of @neighbours say which of the two were freed first. */
static void misuse_freed_block(unsigned int neighbours)
{
	void *pool = hooked_pool(ARENA_SIZE);
	void *before = malloc_ex(40, pool);
	void *block = malloc_ex(40, pool);
	void *after = malloc_ex(40, pool);
	size_t layout;

	free_ex(neighbours & 1 ? before : NULL, pool);
	free_ex(neighbours & 2 ? after : NULL, pool);
	free_ex(block, pool);
	layout = layout_of(pool);

	free_ex(block, pool);
	require_misuse(TLSF_DOUBLE_FREE, block);
	tlsf_pool_free_deferred(pool, block);
	require_misuse(TLSF_DOUBLE_FREE, block);
	require(!realloc_ex(block, 80, pool));
	require_misuse(TLSF_REALLOC_AFTER_FREE, block);
	require(layout_of(pool) == layout);
}

static void test_misuse_hook(void)
{
	for (unsigned int neighbours = 0; neighbours < 4; neighbours++)
		misuse_freed_block(neighbours);
}

static void defer_blocks(void *pool, size_t count)
{
	void *blocks[16];

	for (size_t i = 0; i < count; i++)
		blocks[i] = malloc_ex(40, pool);
	seen.locks = 0;
	for (size_t i = 0; i < count; i++)
		tlsf_pool_free_deferred(pool, blocks[i]);
	require(!seen.locks && is_intact(pool));
}

static void test_deferred(void)
{
	void *pool = hooked_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);
	void *block;

	defer_blocks(pool, 10);
	require(stats_of(pool).blocks == 10);
	block = malloc_ex(1, pool);
	require(stats_of(pool).blocks == 9);
	free_ex(block, pool);
	require(stats_of(pool).blocks == 6);
	require(!tlsf_pool_reclaim(pool, 0) && tlsf_pool_reclaim(pool, 4) == 4);
	require(tlsf_pool_reclaim(pool, SIZE_MAX) == 2);
	require(layout_of(pool) == layout);
}

static void test_deferred_before_failing(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	size_t whole = tlsf_pool_largest(pool);

	defer_blocks(pool, 16);
	require(malloc_ex(whole, pool) && !stats_of(pool).failures);
}

static void test_deferred_before_resize_fails(void)
{
	void *pool = fresh_pool(ARENA_SIZE);
	void *block = malloc_ex(400, pool);
	void *next = malloc_ex(400, pool);

	exhaust(pool);
	tlsf_pool_free_deferred(pool, next);
	require(realloc_ex(block, 600, pool) == block);
	require(!stats_of(pool).failures && is_intact(pool));
}

static void test_deferred_then_hooked(void)
{
	void *pool = fresh_pool(ARENA_SIZE);

	memset(&seen, 0, sizeof(seen));
	defer_blocks(pool, 5);
	require(!tlsf_pool_set_lock(pool, lock, unlock, &seen));
	require(tlsf_pool_reclaim(pool, SIZE_MAX) && took_lock());
	require(!stats_of(pool).blocks && is_intact(pool));
}

static void test_deferred_then_fresh(void)
{
	void *pool = fresh_pool(ARENA_SIZE);

	defer_blocks(pool, 3);
	require(tlsf_pool_init(pool, ARENA_SIZE) != REFUSED);
	defer_blocks(pool, 3);
	require(tlsf_pool_reclaim(pool, SIZE_MAX) == 3 && is_intact(pool));
}

static void test_deferred_misuse(void)
{
	void *pool = hooked_pool(ARENA_SIZE);
	size_t layout = layout_of(pool);
	void *block = malloc_ex(40, pool);

	tlsf_pool_free_deferred(pool, block);
	free_ex(block, pool);
	require_misuse(TLSF_DOUBLE_FREE, block);

	block = malloc_ex(40, pool);
	tlsf_pool_free_deferred(pool, block);
	require(!realloc_ex(block, 80, pool));
	require_misuse(TLSF_REALLOC_AFTER_FREE, block);

	block = malloc_ex(40, pool);
	tlsf_pool_free_deferred(pool, block);
	tlsf_pool_free_deferred(pool, block);
	require(tlsf_pool_reclaim(pool, SIZE_MAX) == 1);
	require_misuse(TLSF_DOUBLE_FREE, block);
	require(layout_of(pool) == layout);
}

int main(void)
{
	tap_run("every call takes the pool's lock", test_calls_lock);
	tap_run("zeroing and copying are not locked", test_copy_unlocked);
	tap_run("NULL clears a hook; half a lock is refused", test_clearing);
	tap_run("a full pool has no room for hooks", test_no_room);
	tap_run("the failure hook hears each size", test_failure_hook);
	tap_run("the size asked of the grow hook is enough",
		test_growth_suffices);
	tap_run("also if that area joins two others", test_growth_joins);
	tap_run("a useless area from it changes nothing", test_growth_fails);
	tap_run("the misuse hook hears of freed blocks, merged or not",
		test_misuse_hook);
	tap_run("deferred frees go two to a call", test_deferred);
	tap_run("they all go before a request fails",
		test_deferred_before_failing);
	tap_run("and before a resize does", test_deferred_before_resize_fails);
	tap_run("they survive the setting of a hook",
		test_deferred_then_hooked);
	tap_run("a fresh pool forgets those of the last",
		test_deferred_then_fresh);
	tap_run("a queued block counts as freed", test_deferred_misuse);
	return tap_done();
}
