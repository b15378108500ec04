// SPDX-License-Identifier: MIT
/* calloc() must know which pages are zero already, and not guess. */
#include "blocks.h"
#include "kernel.h"
#include "process.h"

static void take_tables_after_a_larger_one(size_t larger)
{
	long long before = resident();
	void *block = calloc(1, larger);

	expect(block);
	free(block);
	for (int i = 0; i < 128; i++)
		expect(calloc(1, MIB));
	expect_le(resident() - before, 4 * MIB + 128 * page_size());
}

CASE(calloc_leaves_pages_untouched_after_an_untouched_block_is_freed)
{
	run_for_sizes(SIZES(6 * MIB, 24 * MIB, 160 * MIB),
		      take_tables_after_a_larger_one);
}

/* More is freed than may stay resident, so some is dropped even untrimmed. */
static void dirty_and_clear(size_t size, bool trim)
{
	struct batch batch = batch_take(48 * MIB / size + 1, size);
	size_t count = batch.count;

	/* Survivors keep the memory from being unmapped instead. */
	batch_shrink(&batch, count / 16);
	if (trim)
		malloc_trim(0);
	for (size_t i = 0; i < count; i++)
		expect(is_zero(calloc(1, size), size));
}

static void clear_dropped_pages(size_t size)
{
	dirty_and_clear(size, false);
}

static void clear_trimmed_pages(size_t size)
{
	dirty_and_clear(size, true);
}

CASE(calloc_clears_pages_that_madvise_only_claimed_to_drop,
     .early = ignore_dontneed, .like_glibc = true)
{
	run_for_sizes(SIZES(50 * KIB, 1500 * KIB, 34 * MIB),
		      clear_dropped_pages);
	run_for_sizes(SIZES(800, 20 * KIB, 600 * KIB), clear_trimmed_pages);
}
