// SPDX-License-Identifier: MIT
/* Each memory call fails at each of its turns: once, and from there on. */
#include <limits.h>

#include "blocks.h"
#include "kernel.h"
#include "process.h"
#include "traffic.h"

#define SLACK (256 * KIB)

static struct traffic traffic;

static struct {
	enum memory_call call;
	unsigned int turn;
	unsigned int count;
	bool reached;
} * trial; /* Shared with the child that runs it. */

/* Only the ends are written to, which keeps hundreds of trials quick. */
static void resize_through(const size_t *sizes, size_t count)
{
	char *block = NULL;
	size_t held = 0;

	for (size_t i = 0; i < count; i++) {
		char *moved;

		errno = EDOM;
		moved = block ? realloc(block, sizes[i]) : calloc(sizes[i], 1);
		expect(errno == (moved ? EDOM : ENOMEM));
		if (!moved)
			continue;
		expect(moved[0] == !!held);
		expect(!held || held > sizes[i] || moved[held - 1] == 1);
		block = moved;
		held = sizes[i];
		block[0] = block[held - 1] = 1;
	}
	free(block);
	expect(errno == EDOM || errno == ENOMEM);
}

/* The gap is too short to be unmapped, so it is purged at any page size. */
static void trim_a_short_gap(void)
{
	void *blocks[3];

	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = malloc(160 * KIB);
	free(blocks[1]);
	malloc_trim(0);
	free(blocks[0]);
	free(blocks[2]);
}

static void grow_shrink_and_trim(void)
{
	static const size_t huge[] = { 33 * MIB, 50 * MIB, 5 * KIB };
	static const size_t shrinking[] = { 90 * MIB, 34 * MIB };

	for (uint64_t seed = 0; seed < 2; seed++) {
		traffic_run(&traffic, seed, 300);
		traffic_clear(&traffic);
		malloc_trim(0);
	}
	trim_a_short_gap();
	resize_through(huge, ARRAY_SIZE(huge));
	resize_through(shrinking, ARRAY_SIZE(shrinking));
	free(memalign(64 * MIB, 100));
}

static void *suffer(void *unused)
{
	unsigned int before = calls_made(trial->call);

	refuse_calls(trial->call, trial->turn, trial->count, EAGAIN);
	traffic.may_fail = trial->call == MMAP;
	grow_shrink_and_trim();
	trial->reached = calls_made(trial->call) - before > trial->turn;

	allow_calls(trial->call);
	traffic.may_fail = false;
	traffic_run(&traffic, 2, 100);
	traffic_clear(&traffic);
	return unused;
}

/* In a thread, so that no cache is left to hide a lost block in. */
static void run_trial(void)
{
	long long before = bytes_in_use();

	thread_finish(thread_start(suffer, NULL));
	malloc_trim(0);
	expect_le(bytes_in_use() - before, SLACK);
}

static void fail_at_each_turn(enum memory_call call)
{
	trial = mmap(NULL, sizeof(*trial), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	expect(trial != MAP_FAILED);
	traffic = traffic_create(100, 19);
	trial->call = call;
	do {
		say("turn %u\n", trial->turn);
		trial->count = 1;
		run_in_child(run_trial);
		trial->count = INT_MAX;
		run_in_child(run_trial);
		trial->turn++;
	} while (trial->reached);
	expect_le(2, trial->turn);
}

CASE(mmap_may_fail_at_any_turn)
{
	fail_at_each_turn(MMAP);
}

CASE(munmap_may_fail_at_any_turn)
{
	fail_at_each_turn(MUNMAP);
}

CASE(mremap_may_fail_at_any_turn)
{
	fail_at_each_turn(MREMAP);
}

CASE(madvise_may_fail_at_any_turn)
{
	fail_at_each_turn(MADVISE);
}

static void refuse_mmap(void)
{
	refuse_all_calls(MMAP, ENOMEM);
}

CASE(mmap_may_fail_from_the_start, .early = refuse_mmap)
{
	expect_le(capacity(100), MIB);
	allow_calls(MMAP);
	use_sizes_up_to(SIZE_MAX);
}

CASE(refusals_do_not_eat_into_the_limit, .settings = { "TLSF_LIMIT=64M" })
{
	refuse_mmap();
	for (int i = 0; i < 100; i++)
		expect(!malloc(4 * MIB) && !malloc(40 * MIB));
	allow_calls(MMAP);
	expect_le(56 * MIB, capacity(MIB));
}

/* A refusal makes the allocator unmap what it can, and start afresh. */
CASE(thousands_of_refusals_leave_the_heap_able_to_grow)
{
	for (int i = 0; i < 2000; i++) {
		refuse_mmap();
		expect(!malloc(GIB / 4));
		allow_calls(MMAP);
		expect(malloc(300 * KIB));
	}
}

CASE(memory_goes_back_though_munmap_fails, .not_emulated = RSS_OF_QEMU)
{
	struct batch runs = batch_take(100, MIB);
	char *mapping = take(60 * MIB);

	refuse_all_calls(MUNMAP, ENOMEM);
	mapping = realloc(mapping, 40 * MIB);
	expect(mapping && malloc_usable_size(mapping) >= 40 * MIB);
	free(mapping);
	batch_shrink(&runs, 0);
	expect_le(resident(), KEPT_RESIDENT + 8 * MIB);
	runs = batch_take(100, MIB);
	allow_calls(MUNMAP);
	batch_shrink(&runs, 0);
}

CASE(a_run_may_be_longer_than_the_summaries_count,
     .not_emulated = SPACE_OF_QEMU)
{
	size_t size = SIZE_MAX > UINT32_MAX ? 4 * GIB + MIB : 0;
	char *blocks[2];

	mallopt(M_MMAP_MAX, 0);
	free(take(MIB));
	blocks[0] = size ? malloc(size) : NULL;
	if (!blocks[0])
		skip("there is no room for such a block");
	blocks[0][0] = blocks[0][size - 1] = 1;
	free(blocks[0]);
	blocks[1] = calloc(1, size);
	expect(blocks[1] == blocks[0] && !blocks[1][0] && !blocks[1][size - 1]);
	free(blocks[1]);
}
