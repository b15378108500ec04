// SPDX-License-Identifier: MIT
/*
 * With a misuse hook that returns, a faulty call reports once and does nothing.
 * Under Memcheck the argument "plain" tries bad pointers on a plain pool.
 */
#include "../pool/inspect.h"
#include "core/pool.h"

#define SIZE 200

static struct {
	_Alignas(16) char below[256];
	char pool[16 << 10];
	char above[256];
} memory;

static void *const pool = memory.pool;
static enum tlsf_misuse reported;
static int reports;
static bool plain;

static void note(enum tlsf_misuse kind, void *ptr, size_t size, void *context)
{
	(void)ptr;
	(void)size;
	(void)context;
	reported = kind;
	reports++;
}

static bool was_reported(enum tlsf_misuse kind)
{
	bool once = reports == 1 && reported == kind;

	reports = 0;
	return once;
}

static char *first_block(void)
{
	reports = 0;
	require(init_memory_pool(sizeof(memory.pool), pool) != REFUSED);
	require(!tlsf_pool_set_misuse_hook(pool, note, NULL));
	require(plain || !tlsf_pool_set_checked(pool));
	return memset(malloc_ex(SIZE, pool), 0, SIZE);
}

/* Of the block that first_block() returned. */
static struct block *first_carrier(void)
{
	return block_next((struct block *)pool_of(pool)->hooks);
}

/* A request that fails empties the quarantine. */
static void flush(void)
{
	require(!malloc_ex(sizeof(memory.pool), pool));
}

static void test_smallest_pool(void)
{
	size_t size = 0;
	void *block;

	while (tlsf_pool_init(pool, size) == REFUSED)
		size++;
	require(tlsf_pool_set_checked(pool) == -1);
	require(tlsf_pool_set_mutex(pool) == -1);
	require(tlsf_pool_set_mmap(pool, 0, 0) == -1);
	require(tlsf_pool_set_mmap(pool, 0, TLSF_POOL_CHECKED) == -1);
	require(tlsf_pool_set_mmap(pool, 0, TLSF_POOL_THREAD_SAFE) == -1);
	block = malloc_ex(1, pool);
	require(block);
	free_ex(block, pool);
	require(!malloc_usable_size_ex(block, pool) && is_intact(pool));
}

static void test_bad_pointers(void)
{
	char *block = first_block();
	char *pointers[] = { block + 1, block + 64, memory.pool,
			     memory.below + 128, memory.above + 128 };

	for (size_t i = 0; i < COUNT(pointers); i++) {
		free_ex(pointers[i], pool);
		require(was_reported(TLSF_BAD_POINTER));
		require(!realloc_ex(pointers[i], 1, pool));
		require(was_reported(TLSF_BAD_POINTER));
		tlsf_pool_free_deferred(pool, pointers[i]);
		require(was_reported(TLSF_BAD_POINTER));
		tlsf_free(pointers[i]);
		require(was_reported(TLSF_BAD_POINTER));
	}
	require(is_intact(pool) && stats_of(pool).blocks == 1);
}

static void test_freed_pointers(void)
{
	char *block = first_block();

	require(malloc_ex(1, pool));
	free_ex(block, pool);
	require(!malloc_usable_size_ex(block, pool));
	free_ex(block, pool);
	require(was_reported(TLSF_DOUBLE_FREE));
	flush();
	require(!realloc_ex(block, 1, pool));
	require(was_reported(TLSF_REALLOC_AFTER_FREE));

	block = malloc_ex(SIZE, pool);
	tlsf_pool_free_deferred(pool, block);
	tlsf_pool_free_deferred(pool, block);
	require(was_reported(TLSF_DOUBLE_FREE));
	require(tlsf_pool_reclaim(pool, SIZE_MAX) == 1 && is_intact(pool));
}

static void test_past_the_last_block(void)
{
	first_block();
	free_ex(pool_of(pool)->areas, pool);
	require(was_reported(TLSF_BAD_POINTER));
}

static void test_damaged_table(void)
{
	char *block = first_block();
	struct block **table = &pool_of(pool)->heads[CLASS_FIRST];

	*block_header((struct block *)table) = 0;
	free_ex(block, pool);
	require(was_reported(TLSF_BAD_HEADER));
	require(!realloc_ex(block, 1, pool) && was_reported(TLSF_BAD_HEADER));
	require(!malloc_ex(1, pool) && was_reported(TLSF_BAD_HEADER));
}

/* Returns the live block after a listed free one, which it stores in @hole. */
static char *block_after_hole(struct block **hole)
{
	char *first = first_block();
	char *second = malloc_ex(SIZE, pool);

	*hole = first_carrier();
	free_ex(first, pool);
	flush();
	require(!block_is_used(*hole) && !reports);
	return second;
}

static void test_damaged_links(void)
{
	for (int damage = 0; damage < 5; damage++) {
		struct block *hole;
		char *block = block_after_hole(&hole);

		if (damage == 0)
			hole->next = hole;
		else if (damage == 1)
			hole->pprev = (void *)((char *)hole->pprev + 1);
		else if (damage == 2)
			hole->pprev++;
		else if (damage == 3)
			hole->pprev = (void *)memory.above;
		else
			hole->pprev = NULL;
		require(!realloc_ex(block, 1, pool));
		require(was_reported(TLSF_BAD_LINK));
		free_ex(block, pool);
		flush();
		require(was_reported(TLSF_BAD_LINK));
	}
}

/* The block's own header was sound when it went into quarantine. */
static void test_damaged_while_held(void)
{
	static const size_t flips[] = { BLOCK_USED, (size_t)1 << 30 };

	for (size_t i = 0; i < COUNT(flips); i++) {
		char *block = first_block();

		free_ex(block, pool);
		*block_header(first_carrier()) ^= flips[i];
		flush();
		require(was_reported(TLSF_BAD_HEADER));
	}
}

static void test_damaged_queue(void)
{
	char *block = first_block();

	tlsf_pool_free_deferred(pool, block);
	block[-1] ^= 1;
	tlsf_pool_reclaim(pool, 1);
	require(was_reported(TLSF_BAD_HEADER));
}

static void test_damaged_quarantine(void)
{
	char *block = first_block();
	char *other = malloc_ex(SIZE, pool);

	free_ex(block, pool);
	block[-1] ^= 1;
	free_ex(other, pool);
	flush();
	require(reports && reported == TLSF_BAD_HEADER);
}

/* Once one pool is checked, calls that are not told the pool go another way. */
static void test_plain_beside_checked(void)
{
	static _Alignas(16) char other[4096];
	void *owned, *block;

	first_block();
	init_memory_pool(sizeof(other), other);
	block = malloc_ex(SIZE, other);
	owned = tlsf_malloc(SIZE);
	require(malloc_usable_size_ex(block, other) >= SIZE);
	tlsf_free(block);
	require(!malloc_usable_size_ex(block, other));
	tlsf_pool_set_default(NULL);
	tlsf_free(owned);
	require(is_intact(other) && !stats_of(other).blocks);
}

/* A block of an earlier default pool ends in that pool's handle. */
static void test_checked_after_plain(void)
{
	static _Alignas(16) char earlier[4096];
	const size_t flips[] = { BLOCK_ALIGN / 2,
				 (size_t)1 << (WORD_BITS - 2) };
	void *wrong_owners[] = { NULL, (void *)64, memory.above };
	struct block *block;
	void **owner;

	init_memory_pool(sizeof(earlier), earlier);
	block = tlsf_malloc(SIZE);
	owner = (void **)block_prev_footer(block_next(block));
	require(*owner == earlier);
	first_block();
	for (size_t i = 0; i < COUNT(wrong_owners); i++) {
		*owner = wrong_owners[i];
		tlsf_free(block);
		require(was_reported(TLSF_BAD_POINTER));
	}
	*owner = earlier;
	for (size_t i = 0; i < COUNT(flips); i++) {
		*block_header(block) ^= flips[i];
		tlsf_free(block);
		require(was_reported(TLSF_BAD_POINTER));
		*block_header(block) ^= flips[i];
	}
	tlsf_free(block);
	require(!reports && !stats_of(earlier).blocks && is_intact(earlier));
}

/* The built-in default pool then stands in, and is not a checked one. */
static void test_default_cleared(void)
{
	void *checked, *built_in;

	first_block();
	checked = tlsf_malloc(SIZE);
	tlsf_pool_set_default(NULL);
	built_in = tlsf_malloc(SIZE);
	require(!is_within(built_in, pool, sizeof(memory.pool)));
	tlsf_free(tlsf_realloc(built_in, 2 * SIZE));
	checked = tlsf_realloc(checked, 2 * SIZE);
	require(is_within(checked, pool, sizeof(memory.pool)));
	tlsf_free(checked);
	require(!reports && is_intact(pool) && stats_of(pool).blocks == 1);
}

static void test_damaged_neighbour(void)
{
	struct block *hole;
	char *block = block_after_hole(&hole);

	free_ex(block, pool);
	*block_prev_footer(block_next(hole)) += BLOCK_ALIGN;
	flush();
	require(was_reported(TLSF_BAD_HEADER));
}

int main(int argc, char **argv)
{
	plain = argc > 1 && !strcmp(argv[1], "plain");
	tap_run("the smallest pool has no room for hooks", test_smallest_pool);
	tap_run("pointers that never were blocks", test_bad_pointers);
	tap_run("pointers that were", test_freed_pointers);
	if (!plain) {
		tap_run("a pointer past the last block",
			test_past_the_last_block);
		tap_run("a damaged table", test_damaged_table);
		tap_run("damaged links", test_damaged_links);
		tap_run("a damaged header in quarantine",
			test_damaged_while_held);
		tap_run("a damaged deferred block", test_damaged_queue);
		tap_run("a damaged freed block", test_damaged_quarantine);
		tap_run("a plain pool beside it", test_plain_beside_checked);
		tap_run("a plain default before it", test_checked_after_plain);
		tap_run("no default after it", test_default_cleared);
		tap_run("a damaged free neighbour", test_damaged_neighbour);
	}
	return tap_done();
}
