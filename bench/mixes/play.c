// SPDX-License-Identifier: MIT
/* Takes the busy threads through the rounds of a recipe, to its idle point. */
#include "play.h"

#include <unistd.h>

#include "habit.h"
#include "system.h"

#define MAX_HALVES (2 * MAX_PHASES * MAX_ROUNDS)

struct stage {
	const struct recipe *recipe;
	struct worker *workers;
	struct task *tasks[MAX_JOBS];
	pthread_barrier_t meeting;
	/* For each rise and fall, the sum of the threads' peaks within it. */
	int64_t peaks[MAX_HALVES];
	pthread_mutex_t peaks_lock;
};

struct worker {
	struct tally tally;
	struct stage *stage;
} __attribute__((aligned(CACHE_LINE)));

/* A task that has work in this round. */
struct turn {
	struct task *task;
	uint32_t cycle;
};

/* Returns NULL if the job does not run on that thread in that round. */
static struct task *task_for(struct stage *stage, uint32_t index,
			     uint32_t thread, uint32_t round)
{
	const struct job *job = &stage->recipe->jobs[index];

	if (thread - job->first_thread >= job->threads ||
	    round - job->first_round >= job->rounds)
		return NULL;
	return &stage->tasks[index][thread - job->first_thread];
}

/* A job with fewer cycles than rounds spreads them out, and rests between. */
static uint32_t find_turns(struct stage *stage, uint32_t thread, uint32_t round,
			   struct turn *turns)
{
	uint32_t i, count = 0;

	for (i = 0; i < stage->recipe->job_count; i++) {
		const struct job *job = &stage->recipe->jobs[i];
		struct task *task = task_for(stage, i, thread, round);
		uint32_t age = round - job->first_round;

		if (!task || !share(job->cycles, age, job->rounds))
			continue;
		turns[count].task = task;
		turns[count++].cycle = job->cycles * age / job->rounds;
	}
	return count;
}

static void task_end(struct task *task)
{
	if (task->job->habit->end)
		task->job->habit->end(task);
	else
		task_empty(task);
}

static void play_half(struct stage *stage, uint32_t thread, uint32_t half)
{
	struct moment now = { .rising = half % 2 == 0,
			      .slices = stage->recipe->slices };
	struct turn turns[MAX_JOBS];
	uint32_t count = find_turns(stage, thread, half / 2, turns);
	uint32_t i;

	for (now.slice = 0; now.slice < now.slices; now.slice++) {
		for (i = 0; i < count; i++) {
			now.cycle = turns[i].cycle;
			turns[i].task->job->habit->step(turns[i].task, &now);
		}
	}
	for (i = 0; i < count && !now.rising; i++) {
		if (turns[i].cycle + 1 == turns[i].task->job->cycles)
			task_end(turns[i].task);
	}
}

static void play_rounds(struct worker *worker)
{
	struct stage *stage = worker->stage;
	uint32_t halves = 2 * stage->recipe->phases * stage->recipe->rounds;
	uint32_t half;

	for (half = 0; half < halves; half++) {
		worker->tally.peak = worker->tally.live;
		play_half(stage, worker - stage->workers, half);
		pthread_mutex_lock(&stage->peaks_lock);
		stage->peaks[half] += worker->tally.peak;
		pthread_mutex_unlock(&stage->peaks_lock);
		pthread_barrier_wait(&stage->meeting);
	}
}

static void *worker_run(void *worker)
{
	play_rounds(worker);
	for (;;)
		pause();
	return NULL;
}

/* In lists. The gap keeps two threads out of one cache line. */
static size_t lists_stride(const struct job *job)
{
	return job->lists + CACHE_LINE / sizeof(struct list);
}

static size_t lists_size(const struct job *job)
{
	return job->threads * lists_stride(job) * sizeof(struct list);
}

static struct task *tasks_new(const struct job *job, struct worker *workers)
{
	struct task *tasks = table_map(job->threads * sizeof(*tasks));
	struct list *lists = table_map(lists_size(job));
	uint64_t dice = ~job->seed;
	uint32_t rank;

	for (rank = 0; rank < job->threads; rank++) {
		tasks[rank].job = job;
		tasks[rank].tally = &workers[job->first_thread + rank].tally;
		tasks[rank].dice = random_next(&dice);
		tasks[rank].rank = rank;
		tasks[rank].lists = lists + rank * lists_stride(job);
	}
	return tasks;
}

static struct stage *stage_new(const struct recipe *recipe)
{
	struct stage *stage = table_map(sizeof(*stage));
	uint32_t i;

	stage->recipe = recipe;
	stage->workers = table_map(recipe->busy * sizeof(struct worker));
	for (i = 0; i < recipe->busy; i++)
		stage->workers[i].stage = stage;
	for (i = 0; i < recipe->job_count; i++)
		stage->tasks[i] = tasks_new(&recipe->jobs[i], stage->workers);
	pthread_barrier_init(&stage->meeting, NULL, recipe->busy);
	pthread_mutex_init(&stage->peaks_lock, NULL);
	return stage;
}

/* Survivors are freed last, so that their contents reach the checksum too. */
static void free_survivors(struct stage *stage, struct tally *total)
{
	uint32_t i, rank;

	for (i = 0; i < stage->recipe->job_count; i++) {
		for (rank = 0; rank < stage->recipe->jobs[i].threads; rank++)
			list_free(total, &stage->tasks[i][rank].survivors);
	}
	if (total->live)
		errx(EXIT_FAILURE,
		     "the sizes kept in the blocks do not add up");
}

struct outcome play(const struct recipe *recipe)
{
	struct stage *stage = stage_new(recipe);
	struct outcome outcome = { 0 };
	struct tally total = { 0 };
	uint32_t i;

	for (i = 1; i < recipe->busy; i++)
		thread_start(worker_run, &stage->workers[i]);
	play_rounds(&stage->workers[0]);

	for (i = 0; i < recipe->job_count; i++)
		table_unmap(stage->tasks[i]->lists,
			    lists_size(&recipe->jobs[i]));
	outcome.idle_rss_kib = status_kib("VmRSS:");

	for (i = 0; i < MAX_HALVES; i++) {
		if ((uint64_t)stage->peaks[i] > outcome.peak_live)
			outcome.peak_live = stage->peaks[i];
	}
	for (i = 0; i < recipe->busy; i++)
		tally_merge(&total, &stage->workers[i].tally);
	outcome.idle_live = total.live;
	free_survivors(stage, &total);
	outcome.calls = total.calls;
	outcome.checksum = total.checksum;
	return outcome;
}
