// SPDX-License-Identifier: MIT
/* Giving memory back, at each point of other calls. */
#include "blocks.h"
#include "process.h"
#include "race.h"
#include "step.h"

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
