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
	expect(!advice_for_small_blocks(8 * MIB));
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
