// SPDX-License-Identifier: MIT
/* Time for each call and the smallest pool, on recorded and random traces. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../trace/load.h"
#include "../trace/sizing.h"
#include "pool.h"

#define RANDOM_CALLS 1000000

static const struct recipe recipes[] = {
	{ "random 8-256 B", 4096, 1, 3, 8, RECORD_MALLOC },
	{ "random 16 B-16 KiB", 4096, 16, 4, 14, RECORD_MALLOC },
	{ "random waves 16 B-1 KiB", 100000, 75000, 4, 10, RECORD_MALLOC },
};

#define RECIPES (sizeof(recipes) / sizeof(*recipes))

struct row {
	const char *name;
	double live_kib;
	double loop;
	double *times;
	double *pool_kib;
};

static void measure(const struct contenders *contenders,
		    const struct script *script, struct row *row)
{
	struct stage stage;

	row->live_kib = (double)script->peak_bytes / 1024;
	row->times = xcalloc(contenders->count, sizeof(*row->times));
	row->pool_kib = xcalloc(contenders->count, sizeof(*row->pool_kib));
	row->loop = time_script(contenders, script, row->times);
	table_figures(contenders, row->name, row->times, 2);
	table_ratio(lead_of(contenders, row->times));
	printf(" %6.2f %9zu\n", row->loop, script->count);

	stage_init(&stage, script);
	for (size_t i = 0; i < contenders->count; i++)
		row->pool_kib[i] =
			(double)size_smallest(&stage, &contenders->all[i]) /
			1024;
	stage_release(&stage);
}

/* The busiest pool of its busiest process stands for a command. */
static void measure_recording(const struct contenders *contenders,
			      const char *path, struct row *row)
{
	const struct process *busiest = NULL;
	const struct script *longest;
	struct pools pools;
	struct trace trace;

	load_trace(&trace, path);
	for (size_t i = 0; i < trace.process_count; i++)
		if (!busiest || trace.processes[i].records > busiest->records)
			busiest = &trace.processes[i];
	if (!busiest || !busiest->records)
		errx(EXIT_FAILURE, "%s holds no calls", path);
	load_pools(&trace, busiest, &pools);
	unload_trace(&trace);
	row->name = basename(path);
	longest = &pools.pool->script;
	for (size_t i = 1; i < pools.count; i++)
		if (pools.pool[i].script.count > longest->count)
			longest = &pools.pool[i].script;
	measure(contenders, longest, row);
	pools_release(&pools);
}

static void measure_recipe(const struct contenders *contenders,
			   const struct recipe *recipe, struct row *row)
{
	struct script script = { 0 };

	script_churn(&script, recipe, RANDOM_CALLS);
	row->name = recipe->name;
	measure(contenders, &script, row);
	free(script.calls);
}

/* A missing figure is 0, and so leaves its column without a mean. */
static void print_mean_time(const struct contenders *contenders,
			    const char *label, const struct row *rows,
			    size_t count)
{
	double *means = xcalloc(contenders->count, sizeof(*means));
	double lead = 0, least_lead = INFINITY;

	for (size_t i = 0; i < contenders->count; i++) {
		for (size_t r = 0; r < count; r++)
			means[i] += log(rows[r].times[i]);
		means[i] = exp(means[i] / (double)count);
	}
	for (size_t r = 0; r < count; r++) {
		lead += log(lead_of(contenders, rows[r].times));
		least_lead =
			fmin(least_lead, lead_of(contenders, rows[r].times));
	}
	table_figures(contenders, label, means, 2);
	table_ratio(exp(lead / (double)count));
	if (least_lead > 0)
		printf("  (least %.2f)", least_lead);
	putchar('\n');
	free(means);
}

static void print_pools(const struct contenders *contenders,
			const struct row *rows, size_t count)
{
	double *ratios = xcalloc(contenders->count, sizeof(*ratios));

	table_heading(contenders, "smallest pool, KiB", "   lead  peak live");
	for (size_t r = 0; r < count; r++) {
		const double *pool_kib = rows[r].pool_kib;

		table_figures(contenders, rows[r].name, pool_kib, 0);
		table_ratio(lead_of(contenders, pool_kib));
		printf(" %10.0f\n", rows[r].live_kib);
		for (size_t i = 0; i < contenders->count; i++)
			ratios[i] -= log(pool_kib[i] / pool_kib[0]);
	}
	for (size_t i = 0; i < contenders->count; i++)
		ratios[i] = isfinite(ratios[i]) ?
				    exp(ratios[i] / (double)count) :
				    0;
	table_figures(contenders, "libtlsf over each, mean", ratios, 3);
	putchar('\n');
	free(ratios);
}

void bench_traces(const struct contenders *contenders, char **paths,
		  size_t count)
{
	struct row *rows = xcalloc(count + RECIPES, sizeof(*rows));

	table_heading(contenders, "traces, ns per call",
		      "   lead   loop     calls");
	for (size_t r = 0; r < count; r++)
		measure_recording(contenders, paths[r], &rows[r]);
	for (size_t r = 0; r < RECIPES; r++)
		measure_recipe(contenders, &recipes[r], &rows[count + r]);
	if (count)
		print_mean_time(contenders, "mean of recorded", rows, count);
	print_mean_time(contenders, "mean of random", rows + count, RECIPES);
	print_mean_time(contenders, "mean of all", rows, count + RECIPES);
	for (size_t r = 0; r < count + RECIPES; r++)
		for (size_t i = 0; i < contenders->count; i++)
			rows[r].times[i] += rows[r].times[i] ? rows[r].loop : 0;
	print_mean_time(contenders, "  with the loop left in", rows,
			count + RECIPES);
	print_pools(contenders, rows, count + RECIPES);
	for (size_t r = 0; r < count + RECIPES; r++) {
		free(rows[r].times);
		free(rows[r].pool_kib);
	}
	free(rows);
}
