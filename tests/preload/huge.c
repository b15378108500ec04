// SPDX-License-Identifier: MIT
/* Transparent huge pages go where memory is dense, and nowhere else. */
#include <signal.h>
#include <stdio.h>

#include "../support/random.h"
#include "blocks.h"
#include "kernel.h"
#include "process.h"

#define NO_ADVICE "qemu-user drops the advice"

static struct {
	unsigned int calls;
	void *address;
} advised;

static bool is_slow;

/* Touching the page faults, and the handler then takes its time. */
static void note_advice(void *address, size_t size, int advice)
{
	(void)size;
	if (advice != MADV_HUGEPAGE)
		return;
	advised.calls++;
	advised.address = address;
	if (is_slow)
		expect(!mprotect(address, page_size(), PROT_NONE));
}

static void dawdle(int signal)
{
	(void)signal;
	usleep(50000);
	mprotect(advised.address, page_size(), PROT_READ | PROT_WRITE);
}

static void watch_advice(void)
{
	if (page_size() != 4 * KIB)
		skip("huge pages are too large here");
	before_madvise = note_advice;
	advised.calls = 0;
}

/* How often huge pages are asked for, as @bytes of full blocks are taken. */
static unsigned int advice_for(size_t size, size_t bytes)
{
	watch_advice();
	for (size_t i = 0; i < bytes / size; i++)
		take(size);
	return advised.calls;
}

CASE(only_a_large_heap_asks_for_huge_pages, .not_emulated = NO_ADVICE)
{
	expect(!advice_for(200, 6 * MIB));
	expect(advice_for(200, 32 * MIB));
}

CASE(huge_pages_can_be_turned_off, .settings = { "TLSF_HUGE_PAGES=0" })
{
	expect(!advice_for(200, 40 * MIB));
}

static void refuse_looking(void *address, size_t size, int advice)
{
	(void)address;
	(void)size;
	expect(advice != MADV_POPULATE_READ);
}

CASE(no_block_is_looked_at_where_huge_pages_are_off,
     .settings = { "TLSF_HUGE_PAGES=0", RESERVE(128M) })
{
	void *blocks[8];

	before_madvise = refuse_looking;
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(4 * MIB);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = realloc(blocks[i], 9 * MIB);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		free(blocks[i]);
}

CASE(the_mallopt_recipe_turns_huge_pages_off)
{
	mallopt(M_TRIM_THRESHOLD, -1);
	expect(!advice_for(200, 40 * MIB));
}

static void grow_locked(size_t flags)
{
	if (mlockall((int)flags))
		skip("this user may not lock enough memory");
	expect(!advice_for(200, 24 * MIB));
}

CASE(mlockall_turns_huge_pages_off, .not_emulated = NO_ADVICE)
{
	if (geteuid())
		skip("only root may lock this much");
	run_for_sizes(SIZES(MCL_CURRENT, MCL_FUTURE,
			    MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT),
		      grow_locked);
}

/* Populating saves 0.4 ms each time, so 50 ms take 250 MiB to make up. */
CASE(slow_huge_pages_are_not_asked_for_again_soon, .not_emulated = NO_ADVICE)
{
	is_slow = true;
	signal(SIGSEGV, dawdle);
	expect(advice_for(200, 100 * MIB) == 1);
}

static void needs_populating(void)
{
	if (madvise(NULL, 0, MADV_POPULATE_READ))
		skip("Linux is older than 5.14");
}

static void grow_by_full_blocks(size_t size)
{
	expect(advice_for(size, 170 * MIB));
}

CASE(a_growing_heap_of_full_blocks_gets_huge_pages, .not_emulated = NO_ADVICE)
{
	watch_advice();
	needs_populating();
	run_for_sizes(SIZES(20 * KIB, 300 * KIB, 9 * MIB, 40 * MIB),
		      grow_by_full_blocks);
}

CASE(protected_blocks_are_not_looked_at, .like_glibc = true)
{
	for (size_t size = 64 * KIB; size <= 4 * MIB; size *= 8) {
		for (size_t i = 0; i < 24 * MIB / size; i++) {
			char *block = valloc(size);

			expect(block);
			expect(!mprotect(block, size, PROT_NONE));
		}
	}
}

static bool any_advice_is_left(void)
{
	FILE *maps = fopen("/proc/self/smaps", "r");
	bool any = false;
	char line[256];

	expect(maps);
	while (fgets(line, sizeof(line), maps))
		any |= !strncmp(line, "VmFlags:", 8) && strstr(line, " hg");
	fclose(maps);
	return any;
}

CASE(advice_goes_with_the_block, .not_emulated = NO_ADVICE)
{
	void *blocks[12];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(10 * MIB);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i += 2) {
		free(blocks[i]);
		expect(realloc(blocks[i + 1], 3 * MIB));
	}
	expect(!any_advice_is_left());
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
	for (size_t i = 0; i < 40 * MIB / 200; i++)
		take(200);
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

static void switch_to_sparse(size_t size)
{
	long long before;

	for (size_t i = 0; i < 60 * MIB / size; i++)
		take(size);
	before = resident();
	for (size_t i = 0; i < 200; i++) {
		char *block = malloc(size);

		expect(block);
		memset(block, 1, size / 32);
		block[size - 1] = 1;
	}
	expect_le(resident() - before,
		  6 * MIB + 2 * size + 200 * (size / 32 + 3 * page_size()));
}

CASE(sparse_blocks_stay_sparse_after_full_ones_of_their_size,
     .like_glibc = true, .not_emulated = NO_ADVICE)
{
	run_for_sizes(SIZES(100 * KIB, 700 * KIB, 5 * MIB), switch_to_sparse);
}

static void fill_one_in_ten(size_t size)
{
	long long before = resident(), written = 0;
	uint64_t seed = size;

	for (size_t i = 0; i < 300 * MIB / size; i++) {
		size_t bytes = random_below(&seed, 10) ? 1 : size;
		char *block = malloc(size);

		expect(block);
		memset(block, 1, bytes);
		written += bytes + 2 * page_size();
	}
	expect_le(resident() - before, written * 5 / 4 + 6 * MIB);
}

CASE(sparse_blocks_stay_sparse_among_full_ones, .like_glibc = true,
     .not_emulated = NO_ADVICE)
{
	run_for_sizes(SIZES(64 * KIB, 256 * KIB, MIB), fill_one_in_ten);
}

CASE(one_full_block_does_not_vouch_for_the_next, .like_glibc = true,
     .not_emulated = NO_ADVICE)
{
	long long before;
	char *table;

	take(64 * MIB);
	before = resident();
	table = malloc(64 * MIB);
	expect(table);
	for (size_t at = 0; at < 64 * MIB; at += MIB)
		table[at] = 1;
	expect_little_more(before);
}

CASE(a_run_may_be_freed_with_parts_protected, .like_glibc = true)
{
	char *blocks[48];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		blocks[i] = valloc(MIB);
		expect(blocks[i]);
		expect(!mprotect(blocks[i] + MIB / 2, MIB / 2, PROT_NONE));
	}
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		free(blocks[i]);
}

static struct {
	char *start;
	bool was_advised;
} former;

static void watch_former(void *address, size_t size, int advice)
{
	(void)size;
	(void)advice;
	former.was_advised |=
		(size_t)((char *)address - former.start) < 64 * MIB;
}

CASE(the_place_of_a_freed_block_is_not_looked_at, .not_emulated = NO_ADVICE)
{
	former.start = take(64 * MIB);
	free(former.start);
	expect(mmap(former.start, 64 * MIB, PROT_READ,
		    MAP_SHARED | MAP_ANONYMOUS, -1, 0) == former.start);
	before_madvise = watch_former;
	expect(malloc(64 * MIB) && !former.was_advised);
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

static void grow_with_one_refusal(size_t number)
{
	struct batch batch;

	refuse_calls(MADVISE, (unsigned int)number - 1, 1, EAGAIN);
	errno = EDOM;
	batch = batch_take(20 * MIB / 1000, 1000);
	expect(errno == EDOM && calls_made(MADVISE) >= number);
	batch_shrink(&batch, 0);
}

/* The first fault is slow, so that those after it are of small pages. */
CASE(any_advice_may_be_refused, .not_emulated = NO_ADVICE)
{
	watch_advice();
	is_slow = true;
	signal(SIGSEGV, dawdle);
	run_for_sizes(SIZES(1, 2, 3, 5, 6, 7, 8, 9), grow_with_one_refusal);
	is_slow = false;
	run_for_sizes(SIZES(4), grow_with_one_refusal);
}

CASE(large_mappings_get_none_where_huge_pages_are_off,
     .settings = { "TLSF_HUGE_PAGES=0" })
{
	watch_advice();
	for (int round = 0; round < 3; round++)
		free(realloc(take(34 * MIB), 50 * MIB));
	expect(!advised.calls);
}
