// SPDX-License-Identifier: MIT
/*
 * The runs. Whatever could slow a command has runs of its own:
 *
 *   proof    once each, with the witness and TLSF_STATS; also the warm-up
 *   times    in rounds, with the contender's library and nothing else
 *   latency  once each, with the stopwatch
 *   memory   once each, while we read /proc
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/clock.h"
#include "../common/environment.h"
#include "../common/scratch.h"
#include "comparison.h"
#include "latency.h"
#include "progress.h"
#include "statistics.h"

#define AIM_SECONDS 5
#define PATIENCE_SECONDS 120
#define RUNS_FEWEST 5
#define RUNS_USUAL 10
#define RUNS_MOST 500
#define TRACE_POINTS 300

static void prepare(const struct options *options)
{
	static char shell[] = "/bin/sh", flag[] = "-c";
	char *argv[] = { shell, flag, options->prepare, NULL };
	struct run run = { .path = shell,
			   .argv = argv,
			   .environment = environ };
	struct outcome outcome = run_program(&run);

	if (outcome.status)
		run_fail("the --prepare command", &outcome, "");
}

static _Noreturn void fail_run(const struct comparison *comparison,
			       const struct contender *contender,
			       const struct outcome *outcome,
			       const char *remark)
{
	run_fail(xasprintf("on %s, %s", contender->name,
			   comparison->options.command[0]),
		 outcome, remark);
}

static _Noreturn void fail_differently(const struct comparison *comparison,
				       const struct contender *contender,
				       const struct outcome *outcome)
{
	fail_run(comparison, contender, outcome,
		 xasprintf(", but in its first run, on glibc, it %s",
			   run_describe(&comparison->first)));
}

static void check_ending(struct comparison *comparison,
			 const struct contender *contender,
			 const struct outcome *outcome)
{
	bool is_first = !comparison->first.wall_seconds;
	bool exited = WIFEXITED(outcome->status);

	if (is_first)
		comparison->first = *outcome;
	if (outcome->stopped || (exited && WEXITSTATUS(outcome->status) ==
						   comparison->options.status))
		return;
	if (!is_first)
		fail_differently(comparison, contender, outcome);
	fail_run(comparison, contender, outcome,
		 exited ? "; if that is normal, give the number to --status" :
			  "");
}

/* Runs the command, with the environment and extras that @run already holds. */
static struct outcome run_command(struct comparison *comparison,
				  const struct contender *contender,
				  struct run run)
{
	const struct options *options = &comparison->options;
	struct outcome outcome;

	if (options->prepare)
		prepare(options);
	run.path = comparison->program;
	run.argv = options->command;
	run.reads_input = true;
	run.stop_after = options->stop_after;
	outcome = run_program(&run);
	check_ending(comparison, contender, &outcome);
	if (outcome.left_processes && !outcome.stopped)
		list_add_once(
			&comparison->notes,
			xasprintf(
				"The command left processes running, which were killed as it exited."));
	return outcome;
}

static void check_testimony(const struct comparison *comparison,
			    const struct contender *contender)
{
	const struct testimony *testimony = &contender->testimony;
	bool none_served = !testimony->served.count;

	if (!none_served && !testimony->missed.count)
		return;
	/* A program that is linked to another allocator can be a baseline. */
	if (comparison->options.partial &&
	    (!none_served || !contender->library))
		return;
	progress_clear();
	for (size_t i = 0; i < testimony->missed.count; i++)
		warnx("%s", testimony->missed.items[i]);
	if (none_served && (contender->library || !testimony->missed.count))
		fail("no program of this command loaded the preload for %s",
		     contender->name);
	fail("that would not measure %s; --partial compares nevertheless",
	     contender->name);
}

/* Passes on what the preload had to say, such as that a reserve was outgrown.
 */
static void relay_warnings(struct comparison *comparison,
			   const struct contender *contender)
{
	static const char prefix[] = "tlsf: ";
	struct list lines = run_error_lines();

	for (size_t i = 0; i < lines.count; i++)
		if (!strncmp(lines.items[i], prefix, strlen(prefix))) {
			list_add(&comparison->notes,
				 xasprintf("On %s: %s", contender->name,
					   lines.items[i] + strlen(prefix)));
			break;
		}
	list_clear(&lines);
}

static void prove(struct comparison *comparison, struct contender *contender)
{
	bool is_default_tlsf =
		contender == &comparison->contenders[CONTENDER_TLSF];
	struct list environment = contender_environment(contender);
	char *log = testimony_summon(&environment);
	char *statistics = scratch_file();
	struct run run = { .shows_output = comparison->options.show_output };

	if (is_default_tlsf)
		environment_put(&environment,
				xasprintf("TLSF_STATS=%s", statistics));
	if (run.shows_output) {
		progress_clear();
		fprintf(stderr, "--- on %s\n", contender->name);
	}
	run.environment = environment.items;
	run_command(comparison, contender, run);
	contender->testimony = testimony_read(log, contender->library);
	check_testimony(comparison, contender);
	relay_warnings(comparison, contender);
	if (is_default_tlsf)
		comparison->reserve = reserve_read(statistics);
	free(statistics);
	list_clear(&environment);
}

static int choose_runs(double round_seconds)
{
	if (round_seconds * RUNS_USUAL > PATIENCE_SECONDS)
		return RUNS_FEWEST;
	return (int)fmin(fmax(AIM_SECONDS / round_seconds, RUNS_USUAL),
			 RUNS_MOST);
}

void measure_proof(struct comparison *comparison)
{
	const char *size = comparison->reserve.size;
	double began = clock_seconds();

	for (int i = 0; i < comparison->count; i++) {
		progress_show("Warming up", i, comparison->count);
		contender_resolve_auto(&comparison->contenders[i],
				       *size ? size : NULL);
		prove(comparison, &comparison->contenders[i]);
	}
	comparison->runs = comparison->options.runs;
	if (!comparison->runs)
		comparison->runs = choose_runs(clock_seconds() - began);
}

/* Shared pages are not copied by fork(), and so add nothing to a peak RSS. */
static void allocate_samples(struct contender *contender, size_t runs)
{
	double *samples =
		mmap(NULL, METRIC_COUNT * runs * sizeof(*samples),
		     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (samples == MAP_FAILED)
		err(EXIT_FAILURE, "mmap");
	for (size_t metric = 0; metric < METRIC_COUNT; metric++)
		contender->samples[metric] = samples + metric * runs;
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

void measure_times(struct comparison *comparison)
{
	int count = comparison->count, total = count * comparison->runs;
	struct list *environments = xcalloc(count, sizeof(*environments));

	for (int i = 0; i < count; i++) {
		allocate_samples(&comparison->contenders[i], comparison->runs);
		environments[i] =
			contender_environment(&comparison->contenders[i]);
	}
	for (int step = 0; step < total; step++) {
		int round = step / count;
		int turn = whose_turn(round, step % count, count);
		struct contender *contender = &comparison->contenders[turn];
		struct run run = { .environment = environments[turn].items };
		double **samples = contender->samples;
		struct outcome outcome;

		progress_show("Timing", step, total);
		outcome = run_command(comparison, contender, run);
		if (outcome.stopped != comparison->first.stopped)
			fail_differently(comparison, contender, &outcome);
		samples[METRIC_WALL][round] = outcome.wall_seconds;
		samples[METRIC_CPU][round] = outcome.usage.cpu_seconds;
		samples[METRIC_RSS][round] = outcome.usage.peak_bytes;
		samples[METRIC_FAULTS][round] = outcome.usage.page_faults;
	}
	for (int i = 0; i < count; i++)
		list_clear(&environments[i]);
	free(environments);
}

void measure_latency(struct comparison *comparison)
{
	for (int i = 0; i < comparison->count; i++) {
		struct contender *contender = &comparison->contenders[i];
		struct list environment = contender_environment(contender);
		char *histograms = latency_attach(&environment);

		progress_show("Latency", i, comparison->count);
		run_command(comparison, contender,
			    (struct run){ .environment = environment.items });
		contender->latency = latency_read(histograms);
		contender->threads = threads_read(histograms);
		free(histograms);
		list_clear(&environment);
	}
}

void measure_memory(struct comparison *comparison)
{
	for (int i = 0; i < comparison->count; i++) {
		struct contender *contender = &comparison->contenders[i];
		struct list environment = contender_environment(contender);
		struct summary wall = statistics_summary(
			contender->samples[METRIC_WALL], comparison->runs);

		progress_show("Memory over time", i, comparison->count);
		contender->memory.interval = wall.median / TRACE_POINTS;
		run_command(comparison, contender,
			    (struct run){ .environment = environment.items,
					  .trace = &contender->memory });
		list_clear(&environment);
	}
}
