// SPDX-License-Identifier: MIT
/*
 * The habit of strings and vectors: they grow by realloc as a round rises, and
 * as it falls they are cut back or freed. Each has a list to itself.
 */
#include "habit.h"

static void growth_pick(struct job *job, uint64_t *dice)
{
	job->call = CALL_MALLOC;
	job->growth = dice_between(dice, GROWTH_DOUBLE, GROWTH_EVEN);
	if (job->growth == GROWTH_EVEN)
		job->stages = dice_scale(dice, 4, 128);
	else
		job->stages = dice_between(dice, 3, 14);
	job->abreast = dice_scale(dice, 1, 256);
	if (dice_chance(dice, 50))
		job->shrinkage = dice_scale(dice, 2, 64);
}

static uint32_t size_at(const struct job *job, uint64_t size, uint32_t stage)
{
	if (job->growth == GROWTH_EVEN)
		return size * (stage + 1) / job->stages;
	while (++stage < job->stages)
		size = job->growth == GROWTH_DOUBLE ? size / 2 : size * 2 / 3;
	return size;
}

static void grow(struct task *task, uint32_t cycle, uint32_t index,
		 uint32_t stage)
{
	const struct job *job = task->job;
	struct list *list = &task->lists[index];
	/* Rolling again for the final size saves a table of them. */
	uint64_t dice = job->seed + ((uint64_t)cycle << 48) +
			((uint64_t)task->rank << 32) + index;
	uint32_t size = size_at(job, sizes_draw(&job->sizes, &dice), stage);

	if (size < MIN_SIZE)
		return;
	if (!list->last) {
		list_append(list, task_make(task, size));
		task->held++;
	} else if (size > list->last->size) {
		list_append(list,
			    block_resize(task->tally, list_take(list), size));
	}
}

static void cut_back(struct task *task, struct list *list)
{
	struct block *block = list_take(list);
	uint32_t size;

	if (!task->job->shrinkage) {
		task->held--;
		task_retire(task, block);
		return;
	}
	size = clamp(block->size / task->job->shrinkage, MIN_SIZE, block->size);
	list_append(list, block_resize(task->tally, block, size));
}

/* A group of buffers goes through all the stages before the next begins. */
static void rise(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	uint32_t abreast = clamp(job->abreast, 1, job->count);
	uint32_t group_steps = abreast * job->stages;
	uint64_t steps =
		(uint64_t)((job->count - 1) / abreast + 1) * group_steps;
	uint32_t step = steps * now->slice / now->slices;
	uint32_t end = step + slice_share(steps, now);

	for (; step < end; step++) {
		uint32_t index = step / group_steps * abreast + step % abreast;

		if (index < job->count)
			grow(task, now->cycle, index,
			     step % group_steps / abreast);
	}
}

static void growth_step(struct task *task, const struct moment *now)
{
	uint32_t index = (uint64_t)task->job->count * now->slice / now->slices;
	uint32_t count = slice_share(task->job->count, now);

	if (now->rising) {
		rise(task, now);
		return;
	}
	while (count--)
		cut_back(task, &task->lists[index++]);
}

const struct habit habit_growth = {
	.name = "growth by realloc",
	.least_size = 128,
	.least_count = 1,
	.pick = growth_pick,
	.step = growth_step,
};
