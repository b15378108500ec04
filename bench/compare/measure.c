// SPDX-License-Identifier: MIT
/*
 * The untimed runs. Whatever could slow a command has runs of its own:
 *
 *   proof    once each, with the witness and TLSF_STATS; also the warm-up
 *   times    in rounds, with the contender's library alone: see timing.c
 *   latency  once each, with the stopwatch
 *   memory   once each, while we read /proc
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/clock.h"
#include "../common/environment.h"
#include "../common/scratch.h"
#include "baseline.h"
#include "casualties.h"
#include "comparison.h"
#include "latency.h"
#include "progress.h"
#include "statistics.h"
#include "trial.h"

#define TRACE_POINTS 300

static void check_testimony(const struct comparison *comparison,
			    const struct contender *contender)
{
	const struct testimony *testimony = &contender->testimony;
	bool none_served = !testimony->served.count;

	if (!none_served && !testimony->missed.count)
		return;
	/* Whether any program can be reached at all shows under a preload. */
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

/* Passes on the preload's warning, such as that a reserve was outgrown. */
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
	testimony_ask_fates(&environment);
	run.environment = environment.items;
	casualties_begin(contender, log);
	trial_run(comparison, contender, run);
	contender->testimony = testimony_read(log, contender->library);
	if (contender == &comparison->contenders[CONTENDER_BASELINE])
		baseline_identify(comparison);
	casualties_end(comparison, contender);
	check_testimony(comparison, contender);
	relay_warnings(comparison, contender);
	if (is_default_tlsf)
		comparison->reserve = reserve_read(statistics);
	free(statistics);
	list_clear(&environment);
}

void measure_proof(struct comparison *comparison)
{
	const char *size = comparison->reserve.size;
	double began = clock_seconds();

	for (int i = 0; i < comparison->count; i++) {
		progress_show("Warming up", i, comparison->count);
		if (i != CONTENDER_BASELINE)
			contender_resolve_auto(&comparison->contenders[i],
					       *size ? size : NULL);
		prove(comparison, &comparison->contenders[i]);
	}
	comparison->warm_up_seconds = clock_seconds() - began;
}

void measure_latency(struct comparison *comparison)
{
	for (int i = 0; i < comparison->count; i++) {
		struct contender *contender = &comparison->contenders[i];
		struct list environment = contender_environment(contender);
		char *histograms = latency_attach(&environment);

		progress_show("Latency", i, comparison->count);
		trial_run(comparison, contender,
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
		contender->memory.interval = wall.typical / TRACE_POINTS;
		trial_run(comparison, contender,
			  (struct run){ .environment = environment.items,
					.trace = &contender->memory });
		list_clear(&environment);
	}
}
