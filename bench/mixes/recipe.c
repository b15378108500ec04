// SPDX-License-Identifier: MIT
/* Turns a seed into a recipe. A change here gives every seed a new meaning. */
#include "habit.h"

#define MIN_VOLUME (4 * MIB)
#define MAX_VOLUME (640 * MIB)
#define MAX_SIZE (384 * MIB)

/* A rough model of glibc's time, which keeps the seeds about equally long. */
#define RECIPE_NS 250000000ULL
#define CALL_NS 40
#define MISS_NS 150
#define WAKE_NS 10000
#define BYTES_PER_NS 3
#define CACHED_VOLUME (2 * MIB)

/* Survivors may come to the volume over this, so that most data is freed. */
#define SURVIVOR_DIVISOR 8

/* Small blocks share a list, so that its word is little beside their bytes. */
#define BYTES_PER_LIST 256

/* The more usual habits are listed twice. */
static const struct habit *const habits[] = {
	&habit_churn,	  &habit_churn,	   &habit_build,       &habit_build,
	&habit_buffers,	  &habit_buffers,  &habit_growth,      &habit_growth,
	&habit_queue,	  &habit_requests, &habit_bursts,      &habit_tables,
	&habit_aligned,	  &habit_shrink,   &habit_drift,       &habit_hand_over,
	&habit_hand_over, &habit_pipeline, &habit_short_lived, &habit_sleepers,
	&habit_sleepers,
};

static bool habit_fits(const struct habit *habit, const struct recipe *recipe,
		       bool threaded)
{
	if (habit->company == COMPANY_PEERS)
		return recipe->busy > 1;
	if (habit->company == COMPANY_HELPERS)
		return threaded && recipe->threads < MAX_THREADS;
	/* A threaded recipe with one busy thread has yet to get any others. */
	return !threaded || recipe->threads > 1;
}

static const struct habit *pick_habit(const struct recipe *recipe,
				      uint64_t *dice, bool threaded)
{
	const struct habit *habit;

	do {
		habit = habits[random_below(dice,
					    sizeof(habits) / sizeof(*habits))];
	} while (!habit_fits(habit, recipe, threaded));
	return habit;
}

/* The first jobs take a phase each, so that no phase is empty. */
static void pick_time(struct job *job, const struct recipe *recipe,
		      uint64_t *dice)
{
	uint32_t first = job - recipe->jobs;
	uint32_t phases = 1;

	if (first >= recipe->phases) {
		first = random_below(dice, recipe->phases);
		phases = dice_between(dice, 1, recipe->phases - first);
	}
	job->first_round = first * recipe->rounds;
	job->rounds = phases * recipe->rounds;
}

static void pick_threads(struct job *job, const struct recipe *recipe,
			 uint64_t *dice, uint32_t volume)
{
	const struct habit *habit = job->habit;
	bool everywhere = dice_chance(dice, 75) &&
			  volume / recipe->busy >= habit->least_size;

	job->threads = 1;
	if (habit->company == COMPANY_HELPERS)
		job->helpers = dice_scale(dice, 1, habit->most_helpers);
	if (habit->company == COMPANY_PEERS || (everywhere && !job->helpers))
		job->threads = recipe->busy;
	else
		job->first_thread = random_below(dice, recipe->busy);
	job->volume = volume / job->threads;
}

static void pick_blocks(struct job *job, uint64_t *dice)
{
	const struct habit *habit = job->habit;
	/* One block must not be so much that the peak depends on its timing. */
	uint32_t least_count =
		clamp(habit->least_count, job->threads > 1 ? 4 : 1, UINT32_MAX);

	job->sizes = sizes_pick(dice, habit->least_size,
				clamp(job->volume / least_count, 1, MAX_SIZE));
	job->order = random_below(dice, ORDER_RANDOM + 1);
	job->call = dice_chance(dice, 15) ? CALL_CALLOC : CALL_MALLOC;
	job->sparseness = 1;
	job->stages = 1;
	if (dice_chance(dice, 50))
		job->survival = dice_scale(dice, 10, 1000);
	if (habit->pick)
		habit->pick(job, dice);
}

static uint64_t block_ns(const struct job *job)
{
	uint64_t bytes = job->sizes.mean;
	uint64_t ns = CALL_NS * job->stages;

	if (job->call == CALL_SHRUNK)
		bytes *= job->shrinkage;
	if (job->growth)
		bytes *= job->growth == GROWTH_EVEN ? 2 + job->stages / 16 : 2;
	if (job->order >= ORDER_RANDOM &&
	    job->volume * job->threads > CACHED_VOLUME)
		ns += MISS_NS;
	if (job->helpers)
		ns += WAKE_NS * 16 / (job->volume / job->sizes.mean + 1);
	return ns + bytes / BYTES_PER_NS;
}

/* Sets the amounts of work, so that the job takes about @ns. */
static void fit_to_time(struct job *job, uint64_t ns)
{
	uint64_t blocks = ns / job->threads / block_ns(job);
	/* Drift shows only over several generations. */
	uint32_t least_cycles = job->drift ? clamp(job->rounds, 1, 8) : 1;

	/* Volume matters more than turnover, so it may run over the time. */
	job->count = clamp(job->volume / job->sizes.mean, 1,
			   4 * blocks / least_cycles);
	job->volume = job->count * job->sizes.mean;
	if (!job->survivor_limit)
		job->survivor_limit = job->volume / SURVIVOR_DIVISOR;
	if (job->habit->steady) {
		job->cycles = job->rounds;
		job->turnover =
			clamp(blocks, 2 + job->least_refills * job->count,
			      UINT32_MAX);
	} else {
		job->cycles =
			clamp(blocks / job->count, least_cycles, job->rounds);
	}

	job->lists = 1;
	if (job->growth)
		job->lists = job->count;
	else if (job->order >= ORDER_RANDOM)
		job->lists = clamp(job->volume / BYTES_PER_LIST, 1, job->count);
}

/* Deals out @volume in each phase, unevenly, among the jobs that run in it. */
static uint32_t volume_of(const struct recipe *recipe, const uint32_t *weights,
			  uint32_t index, uint64_t volume)
{
	const struct job *job = &recipe->jobs[index];
	uint32_t total = weights[index];
	uint32_t i;

	for (i = 0; i < recipe->job_count; i++) {
		const struct job *other = &recipe->jobs[i];

		if (i != index &&
		    other->first_round < job->first_round + job->rounds &&
		    job->first_round < other->first_round + other->rounds)
			total += weights[i];
	}
	return volume * weights[index] / total;
}

static void pick_jobs(struct recipe *recipe, uint64_t *dice, bool threaded)
{
	uint32_t least =
		clamp(recipe->busy * 128 * KIB, MIN_VOLUME, MAX_VOLUME);
	uint32_t volume = dice_scale(dice, least, MAX_VOLUME);
	uint32_t weights[MAX_JOBS] = { 0 };
	uint32_t i;

	for (i = 0; i < recipe->job_count; i++) {
		pick_time(&recipe->jobs[i], recipe, dice);
		weights[i] = dice_scale(dice, 1, 16);
	}
	for (i = 0; i < recipe->job_count; i++) {
		struct job *job = &recipe->jobs[i];

		job->seed = random_next(dice);
		job->habit = pick_habit(recipe, dice, threaded);
		pick_threads(job, recipe, dice,
			     volume_of(recipe, weights, i, volume));
		pick_blocks(job, dice);
		job->helpers =
			clamp(job->helpers, 0, MAX_THREADS - recipe->threads);
		fit_to_time(job, RECIPE_NS / recipe->job_count);
		recipe->threads += job->helpers;
		recipe->drift |= job->drift && job->survival;
	}
}

static uint32_t pick_busy(uint64_t *dice)
{
	uint32_t kind = random_below(dice, 10);

	if (kind < 2)
		return 1;
	if (kind < 8)
		return dice_scale(dice, 2, 32);
	return dice_scale(dice, 32, MAX_THREADS);
}

void recipe_pick(struct recipe *recipe, uint64_t seed)
{
	uint64_t dice = seed;
	bool threaded = dice_chance(&dice, 40);

	*recipe = (struct recipe){ .seed = seed };
	recipe->threads = recipe->busy = threaded ? pick_busy(&dice) : 1;
	recipe->phases = dice_scale(&dice, 1, MAX_PHASES);
	/* Every round costs each thread two sleeps, and every slice a call. */
	recipe->rounds = dice_between(
		&dice, 2, clamp(1024 / recipe->busy, 2, MAX_ROUNDS));
	recipe->slices =
		dice_scale(&dice, 1, clamp(2048 / recipe->busy, 1, 2048));
	recipe->job_count =
		recipe->phases + random_below(&dice, MAX_JOBS - MAX_PHASES + 1);
	pick_jobs(recipe, &dice, threaded);
}
