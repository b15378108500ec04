// SPDX-License-Identifier: MIT
/* Habits that allocate as a round rises, and free it all as the round falls. */
#include "habit.h"

/* Frees so much that nothing is left after the last slice. */
static uint32_t fall_share(const struct task *task, const struct moment *now)
{
	return task->held / (now->slices - now->slice);
}

static void build_step(struct task *task, const struct moment *now)
{
	if (now->rising)
		task_fill(task, slice_share(task->job->count, now));
	else
		task_drain(task, fall_share(task, now));
}

/* A parse tree, a document, or a level of a game. */
const struct habit habit_build = {
	.name = "build and tear down",
	.least_size = MIN_SIZE,
	.least_count = 2,
	.step = build_step,
};

/* Each of the job's threads rolls the same dice, so they agree on the burst. */
static void bursts_step(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	uint64_t dice = job->seed + now->cycle;
	uint32_t slice = random_below(&dice, now->slices);
	uint32_t rank = random_below(&dice, job->threads);
	uint32_t count = job->count * job->threads;

	if (now->slice != slice || task->rank != rank)
		return;
	if (now->rising)
		task_fill(task, dice_scale(&dice, count / 8 + 1, count));
	else
		task_empty(task);
}

/* Sudden loads of uneven height, each of which lands on one thread. */
const struct habit habit_bursts = {
	.name = "bursts",
	.least_size = MIN_SIZE,
	.least_count = 4,
	.step = bursts_step,
};

static void drift_pick(struct job *job, uint64_t *dice)
{
	uint32_t most = clamp(job->volume / 2 / job->sizes.high, 2, 32);

	job->drift = dice_scale(dice, 2, most);
	if (dice_chance(dice, 30))
		job->drift = -job->drift;
}

static void drift_step(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	uint32_t last = clamp(job->cycles - 1, 1, UINT32_MAX);
	uint32_t distance = job->drift > 0 ? now->cycle : last - now->cycle;
	/* In this cycle, sizes are multiplied by scale / last. */
	uint64_t scale = last + (abs(job->drift) - 1) * distance;
	uint32_t count = slice_share((uint64_t)job->count * last / scale, now);

	if (!now->rising) {
		task_drain(task, fall_share(task, now));
		return;
	}
	while (count--)
		task_hold(task,
			  task_make(task, task_size(task) * scale / last));
}

/* Records that are longer, or shorter, in each generation. */
const struct habit habit_drift = {
	.name = "size drift",
	.least_size = MIN_SIZE,
	.least_count = 64,
	.pick = drift_pick,
	.step = drift_step,
};

/* During a fall a task's lists belong to the next thread, so need no lock. */
static void hand_over_step(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	struct task *giver = task->rank ? task - 1 : task + job->threads - 1;
	uint32_t count = slice_share(job->count, now);
	struct task gift = { .job = job };

	if (now->rising) {
		task_fill(task, count);
		return;
	}
	/* A copy, or each block would cost a fight over the giver's line. */
	gift.lists = giver->lists;
	gift.held = giver->held;
	gift.cursor = giver->cursor;
	while (count--)
		task_retire(task, task_take(&gift));
	giver->held = gift.held;
	giver->cursor = gift.cursor;
}

/* The next thread empties the lists, and may still be at it. */
static void hand_over_end(struct task *task)
{
	(void)task;
}

/* The stages of a parallel computation, each using up another's results. */
const struct habit habit_hand_over = {
	.name = "hand-over between threads",
	.company = COMPANY_PEERS,
	.least_size = MIN_SIZE,
	.least_count = 4,
	.step = hand_over_step,
	.end = hand_over_end,
};
