// SPDX-License-Identifier: MIT
/*
 * tlsf-compare: runs a command on several allocators and compares them.
 * measure.c has the plan of the runs, statistics.c the estimator, and verdict.c
 * the rule for calling a difference.
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/obstacle.h"
#include "../common/search.h"
#include "../common/supervisor.h"
#include "comparison.h"
#include "input.h"
#include "library.h"
#include "progress.h"

static const char *hint_for_missing(const char *name)
{
	if (strchr(name, ' '))
		return " (put sh -c before a shell command)";
	if (strchr(name, '='))
		return " (put env before variables)";
	return "";
}

static void find_command(struct comparison *comparison)
{
	const char *name = comparison->options.command[0];
	int error = search_program(name, comparison->program);
	char *obstacle;

	if (error == ENOENT)
		fail("%s: command not found%s", name, hint_for_missing(name));
	if (error)
		fail("cannot run %s: %s", name, strerror(error));
	obstacle = preload_obstacle(comparison->program);
	if (obstacle && !comparison->options.partial)
		fail("cannot change the allocator: %s %s", comparison->program,
		     obstacle);
	if (obstacle)
		list_add(&comparison->notes,
			 xasprintf("Not compared: the command itself, which %s",
				   obstacle));
	free(obstacle);
}

/* One would take the place of the baseline, and the other slows TLSF. */
static void drop_variables(struct comparison *comparison)
{
	static const char *const names[] = { "LD_PRELOAD", "TLSF_STATS", NULL };

	for (const char *const *name = names; *name; name++) {
		const char *value = getenv(*name);

		if (value && *value)
			list_add(
				&comparison->notes,
				xasprintf(
					"%s was set, and was removed for all runs.",
					*name));
		unsetenv(*name);
	}
}

/* Says what a verdict rests on, where the table cannot show it. */
static void add_caveats(struct comparison *comparison)
{
	const struct options *options = &comparison->options;
	const char *caveat = NULL;

	if (comparison->first.stopped)
		caveat =
			"Every run was stopped: wall time is not compared, and the rest only holds if each did the same work.";
	else if (options->server.load && !options->server.score.text)
		caveat =
			"Wall time is the load's. If the load runs for a set time, give --metric its rate.";
	else if (comparison->first.score.dimension == DIMENSION_SECONDS &&
		 !options->lower_is_better)
		caveat =
			"The metric is a time, yet higher counts as better: see --lower-is-better.";
	if (caveat)
		list_add(&comparison->notes, xasprintf("%s", caveat));
}

static void measure(struct comparison *comparison)
{
	for (int i = 0; i < comparison->count; i++)
		comparison->contenders[i].library =
			library_find(comparison->contenders[i].allocator);
	measure_proof(comparison);
	measure_times(comparison);
	if (comparison->options.plot)
		measure_memory(comparison);
	if (comparison->options.latency)
		measure_latency(comparison);
	add_caveats(comparison);
	progress_clear();
}

int main(int argc, char **argv)
{
	static struct comparison comparison;
	const struct options *options = &comparison.options;

	options_parse(&comparison, argc, argv);
	find_command(&comparison);
	if (options->plot)
		plot_check(options->plot);
	drop_variables(&comparison);
	input_capture();
	supervisor_start_worker();

	measure(&comparison);
	if (options->json)
		json_print(&comparison);
	else
		table_print(&comparison);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "cannot write the report");
	if (options->plot)
		plot_write(&comparison);
	return EXIT_SUCCESS;
}
