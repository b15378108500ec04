// SPDX-License-Identifier: MIT
/*
 * The timed runs, in rounds of one for each contender: first as many as were
 * planned, and then more while the answer is open and the budget lasts.
 */
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../common/clock.h"
#include "comparison.h"
#include "progress.h"
#include "trial.h"
#include "verdict.h"

#define AIM_SECONDS 5
#define PATIENCE_SECONDS 120
#define RUNS_FEWEST 5
#define RUNS_USUAL 10
#define RUNS_MOST 500
#define LEAST_BUDGET_SECONDS 30

static int plan_runs(const struct comparison *comparison)
{
	double round_seconds = comparison->warm_up_seconds;

	if (comparison->options.runs)
		return comparison->options.runs;
	if (round_seconds * RUNS_USUAL > PATIENCE_SECONDS)
		return RUNS_FEWEST;
	return (int)fmin(fmax(AIM_SECONDS / round_seconds, RUNS_USUAL),
			 RUNS_MOST);
}

static double plan_budget(const struct options *options, double spent_seconds)
{
	if (options->has_budget)
		return options->budget_seconds;
	return options->runs ? 0 : fmax(spent_seconds, LEAST_BUDGET_SECONDS);
}

/* Shared pages are not copied by fork(), and so add nothing to a peak RSS. */
static void allocate_samples(struct contender *contender)
{
	double *samples =
		mmap(NULL, sizeof(*samples) * METRIC_COUNT * RUNS_MAX,
		     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (samples == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (size_t metric = 0; metric < METRIC_COUNT; metric++)
		contender->samples[metric] = samples + metric * RUNS_MAX;
}

/*
 * Each round starts one contender later, and after a full turn the direction
 * reverses, so that none keeps a place or always follows the same rival.
 */
static int whose_turn(int round, int place, int count)
{
	bool backwards = round / count % 2;

	return (round + (backwards ? count - place : place)) % count;
}

static void time_run(struct comparison *comparison, struct contender *contender)
{
	struct list environment = contender_environment(contender);
	struct outcome outcome =
		trial_run(comparison, contender,
			  (struct run){ .environment = environment.items });
	double **samples = contender->samples;
	int round = comparison->runs;

	if (outcome.stopped != comparison->first.stopped)
		trial_fail_differently(comparison, contender, &outcome);
	samples[METRIC_SCORE][round] = outcome.score.value;
	samples[METRIC_WALL][round] = outcome.wall_seconds;
	samples[METRIC_CPU][round] = outcome.usage.cpu_seconds;
	samples[METRIC_RSS][round] = outcome.usage.peak_bytes;
	samples[METRIC_KEPT][round] = outcome.kept_bytes;
	samples[METRIC_FAULTS][round] = outcome.usage.page_faults;
	list_clear(&environment);
}

/* Runs until there are @goal rounds, but starts none after @last_start. */
static void run_rounds(struct comparison *comparison, const char *phase,
		       int goal, double last_start)
{
	int count = comparison->count, step = 0;
	int steps = count * (goal - comparison->runs);

	while (comparison->runs < goal && clock_seconds() < last_start) {
		for (int place = 0; place < count; place++) {
			int turn = whose_turn(comparison->runs, place, count);

			progress_show(phase, step++, steps);
			time_run(comparison, &comparison->contenders[turn]);
		}
		comparison->runs++;
	}
}

void measure_times(struct comparison *comparison)
{
	double began = clock_seconds(), spent, last_start;

	for (int i = 0; i < comparison->count; i++)
		allocate_samples(&comparison->contenders[i]);
	run_rounds(comparison, "Timing", plan_runs(comparison), INFINITY);
	spent = clock_seconds() - began;
	last_start = clock_seconds() +
		     plan_budget(&comparison->options, spent) -
		     spent / comparison->runs;
	while (clock_seconds() < last_start && comparison->runs < RUNS_MAX &&
	       verdict_is_open(comparison))
		run_rounds(comparison, "Still open, so timing on",
			   (int)fmin(statistics_next_look(comparison->runs),
				     RUNS_MAX),
			   last_start);
}
