// SPDX-License-Identifier: MIT
/*
 * Habits in which a busy thread, the owner, has helper threads of its own.
 * A helper has its own task and tally, which the owner touches only while the
 * helper is at rest. So neither's calls depend on the scheduler.
 */
#include <semaphore.h>

#include "habit.h"
#include "system.h"

#define BATCHES_IN_QUEUE 16
#define MAX_BATCH 1024
#define SLEEPERS_BYTES (768 * MIB)

struct helper {
	struct task task;
	struct tally tally;
	struct list list;
	void (*work)(struct helper *helper);
	uint32_t count;
	bool working;
	pthread_t thread;
	sem_t go, done;
};

static void wait_for(sem_t *semaphore)
{
	while (sem_wait(semaphore))
		;
}

/* A helper that is given no work exits. */
static void *helper_run(void *argument)
{
	struct helper *helper = argument;

	for (;;) {
		wait_for(&helper->go);
		if (!helper->work)
			break;
		helper->work(helper);
		sem_post(&helper->done);
	}
	return NULL;
}

static void helper_start(struct helper *helper, struct task *owner)
{
	helper->task = (struct task){
		.job = owner->job,
		.tally = &helper->tally,
		.dice = random_next(&owner->dice),
		.lists = &helper->list,
	};
	sem_init(&helper->go, 0, 0);
	sem_init(&helper->done, 0, 0);
	helper->thread = thread_start(helper_run, helper);
}

static void helper_wake(struct helper *helper, void (*work)(struct helper *))
{
	helper->work = work;
	helper->working = work;
	sem_post(&helper->go);
}

/* Waits until the helper rests, then takes over its counts and survivors. */
static void helper_await(struct helper *helper, struct task *owner)
{
	if (!helper->working)
		return;
	wait_for(&helper->done);
	helper->working = false;
	tally_merge(owner->tally, &helper->tally);
	while (helper->task.survivors.last)
		task_keep(owner, list_take(&helper->task.survivors));
	helper->task.survivor_bytes = 0;
}

static void helper_stop(struct helper *helper)
{
	helper_wake(helper, NULL);
	pthread_join(helper->thread, NULL);
	sem_destroy(&helper->go);
	sem_destroy(&helper->done);
}

static void work_fill(struct helper *helper)
{
	task_fill(&helper->task, helper->count);
}

static void work_empty(struct helper *helper)
{
	task_empty(&helper->task);
}

static void helpers_map(struct task *task)
{
	task->helpers = table_map(task->job->helpers * sizeof(struct helper));
}

/* These helpers stay, asleep, until the process ends. */
static void helpers_start_once(struct task *task)
{
	uint32_t i;

	if (task->helpers)
		return;
	helpers_map(task);
	for (i = 0; i < task->job->helpers; i++)
		helper_start(&task->helpers[i], task);
}

/* A helper has only one list, which rules out the random orders. */
static void helpers_pick(struct job *job, uint64_t *dice)
{
	job->order = dice_chance(dice, 50) ? ORDER_OLDEST : ORDER_NEWEST;
}

static void pipeline_pick(struct job *job, uint64_t *dice)
{
	(void)dice;
	job->order = ORDER_OLDEST;
}

/* Gives the oldest blocks of the queue to one of the consumers. */
static void pipeline_send(struct task *task, uint32_t count)
{
	struct helper *consumer =
		&task->helpers[random_below(&task->dice, task->job->helpers)];

	helper_await(consumer, task);
	while (count--)
		task_hold(&consumer->task, task_take(task));
	helper_wake(consumer, work_empty);
}

static uint32_t pipeline_batch(const struct job *job)
{
	return clamp(job->count / BATCHES_IN_QUEUE / job->helpers, 1,
		     MAX_BATCH);
}

static void pipeline_step(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	uint32_t count = turnover_share(job, now);
	uint32_t batch = pipeline_batch(job);

	helpers_start_once(task);
	if (!now->cycle && now->rising)
		task_fill(task, slice_share(job->count, now));
	while (count--) {
		task_fill(task, 1);
		if (task->held == job->count + batch)
			pipeline_send(task, batch);
	}
}

static void pipeline_end(struct task *task)
{
	uint32_t batch = pipeline_batch(task->job);
	uint32_t i;

	while (task->held)
		pipeline_send(task, clamp(batch, 1, task->held));
	for (i = 0; i < task->job->helpers; i++)
		helper_await(&task->helpers[i], task);
}

/* One thread allocates, while others free at the far end of a full queue. */
const struct habit habit_pipeline = {
	.name = "producer and consumers",
	.company = COMPANY_HELPERS,
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 64,
	.most_helpers = 8,
	.pick = pipeline_pick,
	.step = pipeline_step,
	.end = pipeline_end,
};

/* Every other thread cleans up; the rest leave their blocks to the owner. */
static void short_lived_finish(struct task *task, uint32_t index)
{
	struct helper *helper = &task->helpers[index];

	helper_await(helper, task);
	if (index % 2) {
		helper_wake(helper, work_empty);
		helper_await(helper, task);
	}
	helper_stop(helper);
	while (helper->task.held)
		task_retire(task, task_take(&helper->task));
}

static void short_lived_step(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	uint32_t i = job->helpers * now->slice / now->slices;
	uint32_t end = i + slice_share(job->helpers, now);

	if (!task->helpers)
		helpers_map(task);
	for (; i < end; i++) {
		if (!now->rising) {
			short_lived_finish(task, i);
			continue;
		}
		helper_start(&task->helpers[i], task);
		task->helpers[i].count = share(job->count, i, job->helpers);
		helper_wake(&task->helpers[i], work_fill);
	}
	if (!now->rising || now->slice + 1 < now->slices)
		return;
	for (i = 0; i < job->helpers; i++)
		helper_await(&task->helpers[i], task);
}

/* A thread for each piece of work, started in the rise, joined in the fall. */
const struct habit habit_short_lived = {
	.name = "short-lived threads",
	.company = COMPANY_HELPERS,
	.least_size = MIN_SIZE,
	.least_count = 16,
	.most_helpers = 128,
	.pick = helpers_pick,
	.step = short_lived_step,
};

/* Requests are small enough that there is time for most threads to get one. */
static void sleepers_pick(struct job *job, uint64_t *dice)
{
	uint32_t blocks = dice_scale(dice, 16, 1024);
	uint32_t most;

	helpers_pick(job, dice);
	job->helpers = dice_between(dice, 16, MAX_THREADS);
	job->least_refills = 2 * job->helpers;
	most = clamp(SLEEPERS_BYTES / job->least_refills, 1, job->volume);
	job->sizes = sizes_pick(dice, MIN_SIZE, most / 8);
	job_make_request(job, clamp(blocks, 1, most / job->sizes.mean));
}

static void sleepers_step(struct task *task, const struct moment *now)
{
	const struct job *job = task->job;
	uint32_t requests = steady_share(job->turnover / job->count, job, now);

	helpers_start_once(task);
	while (requests--) {
		struct helper *helper =
			&task->helpers[random_below(&task->dice, job->helpers)];

		helper->count = job->count;
		helper_wake(helper, work_fill);
		helper_await(helper, task);
		helper_wake(helper, work_empty);
		helper_await(helper, task);
	}
}

/* A thread for each connection, which now and then wakes for a request. */
const struct habit habit_sleepers = {
	.name = "sleeping threads",
	.company = COMPANY_HELPERS,
	.steady = true,
	.least_size = MIN_SIZE,
	.least_count = 64,
	.most_helpers = MAX_THREADS,
	.pick = sleepers_pick,
	.step = sleepers_step,
};
