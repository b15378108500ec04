// SPDX-License-Identifier: MIT
/*
 * No call touches a live block, since the program may have protected it, as
 * coroutine libraries do with the ends of their stacks. A touch is a SIGSEGV.
 */
#include "blocks.h"
#include "process.h"

#define COLOUR 0x3c
#define MOST_BLOCKS 32
#define GUARDED .like_glibc = true, EVERY_MODE

static struct guarded {
	void *before, *block, *after;
	size_t size;
} blocks[MOST_BLOCKS];
static size_t block_count;

static void guard_a_block(size_t size)
{
	struct guarded *guarded = &blocks[block_count++];

	guarded->size = size;
	guarded->before = take(size);
	expect(!posix_memalign(&guarded->block, page_size(), size));
	guarded->after = take(size);
	paint(guarded->block, size, COLOUR);
	expect(!mprotect(guarded->block, size, PROT_NONE));
}

static void guard_blocks_up_to(size_t limit)
{
	for (size_t pages = 1; pages * page_size() <= limit;
	     pages += pages / 2 + 1)
		guard_a_block(pages * page_size());
}

static void free_neighbours(void)
{
	for (size_t i = 0; i < block_count; i++) {
		free(blocks[i].before);
		free(blocks[i].after);
		blocks[i].before = blocks[i].after = NULL;
	}
}

static void expect_blocks_intact(void)
{
	while (block_count) {
		const struct guarded *guarded = &blocks[--block_count];
		size_t size = guarded->size;

		expect(!mprotect(guarded->block, size, PROT_READ | PROT_WRITE));
		expect(is_painted(guarded->block, size, size, COLOUR));
		free(guarded->block);
	}
}

static void use_the_heap(void)
{
	use_sizes_up_to(2 * MIB);
}

/* An allocator may treat a young heap differently, so it is tried first. */
static void expect_no_touch(void (*calls)(void))
{
	guard_blocks_up_to(300 * KIB);
	calls();
	guard_a_block(2 * MIB);
	if (!getenv("TLSF_RESERVE"))
		guard_a_block(34 * MIB);
	calls();
	free_neighbours();
	calls();
	expect_blocks_intact();
}

CASE(calls_on_its_neighbours_touch_no_protected_block, GUARDED)
{
	expect_no_touch(use_the_heap);
}

static void change_thresholds(void)
{
	expect(mallopt(M_TRIM_THRESHOLD, -1) == 1);
	expect(mallopt(M_MMAP_MAX, 0) == 1);
	use_the_heap();
	expect(mallopt(M_TRIM_THRESHOLD, 0) == 1);
	expect(mallopt(M_MMAP_MAX, 1000) == 1);
	use_the_heap();
}

CASE(mallopt_touches_no_protected_block, GUARDED)
{
	expect_no_touch(change_thresholds);
}

static void count_and_trim(void)
{
	mallinfo2();
	malloc_trim(0);
}

CASE(counting_and_trimming_touch_no_protected_block, GUARDED)
{
	expect_no_touch(count_and_trim);
}

/* Enough calls for a child to want its reserve back. */
static void go_on_as_a_daemon(void)
{
	for (int i = 0; i < 200; i++)
		use_sizes_up_to(300 * KIB);
	expect_blocks_intact();
}

static void fork_a_daemon(void)
{
	run_in_child(go_on_as_a_daemon);
}

CASE(fork_touches_no_protected_block, GUARDED)
{
	expect_no_touch(fork_a_daemon);
}

/* The kernel stops populating a range at its first protected page. */
CASE(reserve_is_faulted_in_past_protected_blocks_after_fork,
     .settings = { RESERVE(32M) }, .not_emulated = FAULTS_OF_QEMU)
{
	long faults;

	guard_blocks_up_to(300 * KIB);
	free(take(8 * MIB));
	run_in_child(expect_blocks_intact);
	faults = thread_faults();
	take(8 * MIB);

	/* The fork made our own stack and data copy-on-write too. */
	expect_le(thread_faults() - faults, 16);
}
