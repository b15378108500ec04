// SPDX-License-Identifier: MIT
/* Habits that fill up in their first rise, and from then on replace blocks. */
#include "habit.h"

#define NOTES_PER_BUFFER 16
#define MAX_NOTE_SIZE 512
#define MAX_REQUEST_BLOCKS 4096

/* Returns how many blocks this slice is to replace. */
static uint32_t fill_first(struct task *task, const struct moment *now)
{
	if (!now->cycle && now->rising)
		task_fill(task, slice_share(task->job->count, now));
	return turnover_share(task->job, now);
}

static void replace_one(struct task *task)
{
	uint32_t lists = task->job->lists;
	uint32_t index;

	if (task->job->order == ORDER_YOUNG)
		lists = dice_scale(&task->dice, 1, lists);
	index = random_below(&task->dice, lists);
	while (!task->lists[index].last) {
		if (++index == task->job->lists)
			index = 0;
	}
	task_retire(task, list_take(&task->lists[index]));
	list_append(&task->lists[index], task_make(task, task_size(task)));
}

static void churn_pick(struct job *job, uint64_t *dice)
{
	job->order = dice_chance(dice, 50) ? ORDER_RANDOM : ORDER_YOUNG;
}

static void churn_step(struct task *task, const struct moment *now)
{
	uint32_t count = fill_first(task, now);

	while (count--)
		replace_one(task);
}

/* A cache, or a table of sessions. */
const struct habit habit_churn = {
	.name = "steady churn",
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 8,
	.pick = churn_pick,
	.step = churn_step,
};

static void aligned_pick(struct job *job, uint64_t *dice)
{
	static const uint32_t usual[] = { 32, 64, 64, 128, 512, 4096, 4096 };

	churn_pick(job, dice);
	job->call = CALL_ALIGNED;
	job->alignment =
		usual[random_below(dice, sizeof(usual) / sizeof(*usual))];
	if (job->sizes.low >= MIB && dice_chance(dice, 50))
		job->alignment = 2 * MIB;
	/* Few programs fill their memory with padding. */
	while (job->alignment > 4 * job->sizes.mean)
		job->alignment /= 2;
}

/* Vectors for SIMD, or buffers for direct I/O. */
const struct habit habit_aligned = {
	.name = "aligned blocks",
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 8,
	.pick = aligned_pick,
	.step = churn_step,
};

static void shrink_pick(struct job *job, uint64_t *dice)
{
	churn_pick(job, dice);
	job->call = CALL_SHRUNK;
	job->shrinkage = dice_scale(dice, 2, 16);
}

/* Input of unknown length, read into a generous buffer. */
const struct habit habit_shrink = {
	.name = "shrink to fit",
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 64,
	.pick = shrink_pick,
	.step = churn_step,
};

static void tables_pick(struct job *job, uint64_t *dice)
{
	churn_pick(job, dice);
	job->call = CALL_CALLOC;
	if (job->sizes.mean >= 64 * KIB && dice_chance(dice, 50))
		job->sparseness = 4 << random_below(dice, 5);
}

/* Hash tables and bitmaps, some of them mostly empty. */
const struct habit habit_tables = {
	.name = "calloc tables",
	.steady = true,
	.least_size = KIB,
	.least_count = 2,
	.pick = tables_pick,
	.step = churn_step,
};

static void queue_pick(struct job *job, uint64_t *dice)
{
	(void)dice;
	job->order = ORDER_OLDEST;
}

static void queue_step(struct task *task, const struct moment *now)
{
	uint32_t count = fill_first(task, now);

	while (count--) {
		task_fill(task, 1);
		task_drain(task, 1);
	}
}

/* Messages or frames that wait their turn. */
const struct habit habit_queue = {
	.name = "FIFO queue",
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 8,
	.pick = queue_pick,
	.step = queue_step,
};

static void requests_pick(struct job *job, uint64_t *dice)
{
	job_make_request(job, dice_scale(dice, 8, MAX_REQUEST_BLOCKS));
}

/*
 * A request is freed only as the next begins. Otherwise the peak would depend
 * on how many threads happened to be in the middle of one.
 */
static void requests_step(struct task *task, const struct moment *now)
{
	uint32_t count = fill_first(task, now);

	while (count--) {
		if (task->held == task->job->count)
			task_empty(task);
		task_fill(task, 1);
	}
}

/* The temporaries of a server's or an interpreter's loop. */
const struct habit habit_requests = {
	.name = "short requests",
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 8,
	.pick = requests_pick,
	.step = requests_step,
};

static void buffers_pick(struct job *job, uint64_t *dice)
{
	churn_pick(job, dice);
	job->survival = 0;
}

static void keep_notes(struct task *task)
{
	uint32_t notes = dice_scale(&task->dice, 1, NOTES_PER_BUFFER);

	while (notes--) {
		uint32_t size =
			dice_scale(&task->dice, MIN_SIZE, MAX_NOTE_SIZE);

		task_keep(task, block_new(task->tally, size, notes));
	}
}

static void buffers_step(struct task *task, const struct moment *now)
{
	uint32_t count = turnover_share(task->job, now);

	if (!now->cycle && now->rising)
		count = slice_share(task->job->count, now);
	while (count--) {
		if (task->held < task->job->count)
			task_fill(task, 1);
		else
			replace_one(task);
		keep_notes(task);
	}
}

/* Images or files, of which only some small results are kept. */
const struct habit habit_buffers = {
	.name = "big buffers between small survivors",
	.steady = true,
	.least_size = 32 * KIB,
	.least_count = 1,
	.pick = buffers_pick,
	.step = buffers_step,
};
