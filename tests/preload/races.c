// SPDX-License-Identifier: MIT
/*
 * Races between two calls, without leaving them to chance. One call is single-
 * stepped, and at each stop the process forks. In the child another thread
 * does its work at once, and then the stopped call runs to its end.
 */
#include "blocks.h"
#include "process.h"
#include "step.h"

/**
 * struct race - Two threads' work.
 * @call: Is stopped.
 * @rival: Runs in the meantime.
 * @judge: Runs when both are done.
 * @stride: Only one stop in so many is used, where each is costly.
 */
struct race {
	void (*call)(void);
	void *(*rival)(void *unused);
	void (*judge)(void);
	unsigned int stride;
};

static const struct race *race;
static bool is_child;

static bool let_the_rival_in(size_t offset)
{
	pid_t child;

	if (race->stride && stops_made() % race->stride)
		return true;
	say("offset %#zx\n", offset);
	child = fork();
	is_child = !child;
	if (is_child)
		thread_finish(thread_start(race->rival, NULL));
	else
		expect_success(child);
	return !is_child;
}

static void *do_nothing(void *unused)
{
	return unused;
}

static void race_run(const struct race *chosen)
{
	/* libc reuses this stack, and so starts the rival without malloc. */
	thread_finish(thread_start(do_nothing, NULL));

	race = chosen;
	step_init_stops(scaled(1), let_the_rival_in);
	step(true);
	race->call();
	step(false);
	if (is_child) {
		race->judge();
		_exit(EXIT_SUCCESS);
	}
	expect_le(race->stride + 1, stops_made());
}

static struct batch batch;

static void *free_and_unmap(void *unused)
{
	batch_shrink(&batch, 0);
	malloc_trim(0);
	return unused;
}

static void use_the_heap(void)
{
	use_sizes_up_to(5000);
}

static void race_with_unmapping(void (*call)(void))
{
	batch = batch_take(1, 4500 * KIB);
	race_run(&(struct race){ call, free_and_unmap, use_the_heap, 0 });
}

static void keep_all_memory(void)
{
	expect(mallopt(M_TRIM_THRESHOLD, -1) == 1);
}

CASE(memory_may_be_unmapped_at_any_point_of_mallopt,
     .not_emulated = NO_STEPPING)
{
	race_with_unmapping(keep_all_memory);
}

static void *large_block;

static void unmap_a_block(void)
{
	free(large_block);
	malloc_trim(0);
}

static void *keep_all_in_thread(void *unused)
{
	keep_all_memory();
	return unused;
}

CASE(mallopt_may_come_at_any_point_of_unmapping, .not_emulated = NO_STEPPING)
{
	large_block = take(5500 * KIB);
	race_run(&(struct race){ unmap_a_block, keep_all_in_thread,
				 use_the_heap, 7 });
}

static void count_and_trim(void)
{
	mallinfo2();
	malloc_trim(0);
}

CASE(memory_may_be_unmapped_at_any_point_of_counting_and_trimming,
     .not_emulated = NO_STEPPING)
{
	race_with_unmapping(count_and_trim);
}

static long long resident_at_start;

static void use_a_medium_block(void)
{
	free(malloc(45000));
}

static void *free_everything(void *unused)
{
	batch_shrink(&batch, 0);
	return unused;
}

static void expect_memory_to_be_back(void)
{
	expect_le(resident() - resident_at_start, KEPT_RESIDENT);
}

/* No later call comes to finish frees that were put off for the busy thread. */
CASE(memory_freed_past_a_preempted_thread_goes_back,
     .not_emulated = NO_STEPPING)
{
	resident_at_start = resident();
	batch = batch_take(1200, 70 * KIB);
	race_run(&(struct race){ use_a_medium_block, free_everything,
				 expect_memory_to_be_back, 29 });
}
