// SPDX-License-Identifier: MIT
/* Medium blocks in the gaps that small survivors leave in their slabs. */
#include <signal.h>
#include <sys/wait.h>

#include "../bound/meter.h"
#include "../support/random.h"
#include "blocks.h"
#include "process.h"
#include "race.h"
#include "step.h"

#define SLAB (16 * KIB)
#define THINNED (8 * MIB)
#define GUESTS 1500

static struct batch survivors;
static uintptr_t slabs_start, slabs_end;

/* One block in forty survives, so the mean gap is forty times @size. */
static void thin_slabs(size_t size)
{
	survivors = batch_take(THINNED / size, size);
	slabs_start = UINTPTR_MAX;
	for (size_t i = 0; i < survivors.count; i++) {
		uintptr_t at = (uintptr_t)survivors.blocks[i];

		slabs_start = at < slabs_start ? at : slabs_start;
		slabs_end = at > slabs_end ? at : slabs_end;
	}
	batch_shrink(&survivors, survivors.count / 40);
}

static bool shares_a_slab(const void *block)
{
	for (size_t i = 0; i < survivors.count; i++) {
		if (((uintptr_t)survivors.blocks[i] ^ (uintptr_t)block) < SLAB)
			return true;
	}
	return false;
}

static bool is_guest(void *block)
{
	return shares_a_slab(block) &&
	       !((uintptr_t)block % SLAB % survivors.size) &&
	       !(malloc_usable_size(block) % survivors.size);
}

/* A thread's first small blocks come from an area, which has room to spare. */
static char *take_guest(size_t size)
{
	for (int tries = 0; tries < 1000; tries++) {
		char *block = take(size);

		if (is_guest(block))
			return block;
	}
	expect(!"a block goes between the survivors");
	return NULL;
}

static void fill_the_gaps(size_t size)
{
	size_t inside = 0;

	thin_slabs(size);
	for (size_t i = 0; i < GUESTS; i++) {
		uintptr_t at = (uintptr_t)take(1500 + i);

		inside += at > slabs_start && at < slabs_end;
	}
	expect_le(GUESTS / 2, inside);
	expect_valid();
}

CASE(medium_blocks_use_the_gaps_between_small_survivors, .like_glibc = true,
     .settings = { "", RESERVE(32M) })
{
	run_for_sizes(SIZES(48, 64, 112), fill_the_gaps);
}

/* Each turn replaces the oldest buffer, and every other lap all at once. */
static void cycle_buffers(size_t count)
{
	void *buffers[32] = { NULL };

	thin_slabs(112);
	take_guest(2000);
	for (int lap = 0; lap < 4000; lap++) {
		for (size_t i = 0; lap % 2 && i < count; i++) {
			free(buffers[i]);
			buffers[i] = NULL;
		}
		for (size_t i = 0; i < count; i++) {
			free(buffers[i]);
			buffers[i] = take(2000);
		}
	}
	for (size_t i = 0; i < count; i++)
		expect(!is_guest(buffers[i]));
	take_guest(2000);
}

CASE(buffers_that_come_and_go_do_not_stay_guests)
{
	run_for_sizes(SIZES(1, 2, 12), cycle_buffers);
}

struct lodger {
	char *block;
	size_t usable;
	unsigned char colour;
};

static void lodger_change(struct lodger *lodger, size_t small, uint64_t *seed)
{
	size_t size = random_below(seed, 3) ? random_size(seed, 10, 13) : small;
	char *block = lodger->block;

	if (block)
		expect(malloc_usable_size(block) == lodger->usable &&
		       is_painted(block, lodger->usable, SIZE_MAX,
				  lodger->colour));
	if (block && random_below(seed, 2)) {
		block = realloc(block, size);
		expect(is_painted(block, lodger->usable, size, lodger->colour));
	} else {
		free(block);
		block = calloc(1, size);
		expect(is_zero(block, size));
	}
	*lodger = (struct lodger){ block, malloc_usable_size(block),
				   1 + random_below(seed, 255) };
	expect_le(size, lodger->usable);
	paint(block, lodger->usable, lodger->colour);
}

static void mix_guests_and_objects(size_t size)
{
	struct lodger *lodgers = map_table(GUESTS, sizeof(*lodgers));
	long long before = bytes_in_use();
	uint64_t seed = size;

	thin_slabs(size);
	for (int i = 0; i < 10 * GUESTS; i++) {
		lodger_change(&lodgers[random_below(&seed, GUESTS)], size,
			      &seed);
		if (i % 16 == 0 && survivors.count)
			batch_shrink(&survivors, survivors.count - 1);
		if (i % 4000 == 3999)
			malloc_trim(0);
		if (i % 1000 == 0)
			expect_valid();
	}
	for (size_t i = 0; i < GUESTS; i++)
		free(lodgers[i].block);
	batch_shrink(&survivors, 0);
	expect_valid();
	expect_le(bytes_in_use() - before, 64 * KIB);
}

CASE(guests_and_objects_match_a_model)
{
	run_for_sizes(SIZES(32, 80, 208, 544), mix_guests_and_objects);
}

static void expect_to_be_stopped(void *ptr, const char *report)
{
	char line[256] = "";
	int ends[2], status;
	pid_t child;

	expect(!pipe(ends));
	child = fork();
	if (!child) {
		dup2(ends[1], STDERR_FILENO);
		free(ptr);
		_exit(EXIT_SUCCESS);
	}
	expect(waitpid(child, &status, 0) == child && WIFSIGNALED(status) &&
	       WTERMSIG(status) == SIGABRT);
	expect(read(ends[0], line, sizeof(line) - 1) > 0 &&
	       strstr(line, report));
}

CASE(misuse_of_a_guest_is_caught)
{
	char *guest;

	thin_slabs(64);
	guest = take_guest(2000);
	expect_to_be_stopped(guest + 64, "not the start");
	free(guest);
	expect_to_be_stopped(guest, "double free");
}

static char *first_guest, *second_guest;

static void replace_the_guest(void)
{
	free(first_guest);
	second_guest = malloc(2500);
}

/* The rival empties every slab that it can, and takes what comes free. */
static void *evict_the_survivors(void *unused)
{
	batch_shrink(&survivors, survivors.count / 8);
	for (int i = 0; i < 600; i++)
		memset(malloc(i % 8 ? 512 : 2000), 0xff, 512);
	return unused;
}

static void expect_the_guest_to_be_whole(void)
{
	size_t usable = malloc_usable_size(second_guest);

	expect_le(2500, usable);
	paint(second_guest, usable, 9);
	evict_the_survivors(NULL);
	expect(is_painted(second_guest, usable, SIZE_MAX, 9));
	free(second_guest);
	expect_valid();
}

CASE(a_host_may_change_at_any_point_of_a_guest_coming_and_going,
     .not_emulated = NO_STEPPING)
{
	thin_slabs(128);
	first_guest = take_guest(2500);
	race_run(&(struct race){ replace_the_guest, evict_the_survivors,
				 expect_the_guest_to_be_whole, 2 });
}

CASE(guests_are_within_the_bound, .settings = { RESERVE(32M) },
     .not_emulated = NO_STEPPING)
{
	thin_slabs(32);
	meter_start();
	for (size_t size = 1100; size < 8 * KIB; size += 500)
		meter_free(UP_TO_1_MIB, meter_malloc(UP_TO_1_MIB, size));
}
