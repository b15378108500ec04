// SPDX-License-Identifier: MIT
/* Transparent huge pages go where memory is dense, and nowhere else. */
#include "blocks.h"
#include "kernel.h"
#include "process.h"

#define NO_ADVICE "qemu-user drops the advice"

static unsigned int advice_for_small_blocks(size_t bytes)
{
	unsigned int before = calls_made(MADVISE);

	for (size_t i = 0; i < bytes / 200; i++)
		take(200);
	return calls_made(MADVISE) - before;
}

CASE(only_a_large_heap_asks_for_huge_pages, .not_emulated = NO_ADVICE)
{
	if (page_size() != 4 * KIB)
		skip("huge pages are too large here");
	expect(!advice_for_small_blocks(6 * MIB));
	expect(advice_for_small_blocks(32 * MIB));
}

CASE(huge_pages_can_be_turned_off, .settings = { "TLSF_HUGE_PAGES=0" })
{
	expect(!advice_for_small_blocks(40 * MIB));
}

static void take_sparse_blocks(size_t size, size_t bytes)
{
	for (size_t i = 0; i < bytes / size; i++) {
		char *block = malloc(size);

		expect(block);
		block[size / 2] = 1;
		take(100);
	}
}

/* Each block has its header's page and one more, unless huge pages fill in. */
CASE(sparse_blocks_stay_sparse_beside_dense_ones, .like_glibc = true,
     .not_emulated = NO_ADVICE)
{
	advice_for_small_blocks(40 * MIB);
	for (size_t size = 100 * KIB; size < 200 * MIB; size *= 6) {
		long long before = resident();

		say("blocks of %zu\n", size);
		take_sparse_blocks(size, 200 * MIB);
		expect_le(resident() - before,
			  6 * MIB + 200 * MIB / size * 3 * page_size());
	}
}

static void expect_little_more(long long before)
{
	expect_le(resident() - before, 6 * MIB);
}

CASE(full_blocks_earn_no_huge_pages_for_other_sizes, .not_emulated = NO_ADVICE)
{
	struct batch full = batch_take(150, MIB);
	long long before;

	batch_shrink(&full, 0);
	before = resident();
	for (int i = 0; i < 600; i++)
		*(char *)malloc(256 * KIB) = 1;
	expect_little_more(before);
}

CASE(a_full_mapping_earns_no_huge_pages_for_a_vast_one, .like_glibc = true,
     .not_emulated = NO_ADVICE)
{
	long long before = resident();
	char *table;

	for (int round = 0; round < 4; round++)
		free(take(40 * MIB));
	table = realloc(malloc(64 * MIB), 512 * MIB);
	expect(table);
	for (size_t at = 0; at < 512 * MIB; at += 8 * MIB)
		table[at] = 1;
	expect_little_more(before);
}

CASE(moving_a_sparse_block_keeps_it_sparse, .like_glibc = true,
     .settings = { "", "TLSF_STATS=/dev/null" }, .not_emulated = NO_ADVICE)
{
	long long before = resident();
	char *tables[8];

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		tables[i] = calloc(4, MIB);
		tables[i][3 * MIB] = 1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		tables[i] = realloc(tables[i], 9 * MIB);
		expect(tables[i][3 * MIB] == 1 && is_zero(tables[i], 3 * MIB));
	}
	expect_little_more(before);
}
