// SPDX-License-Identifier: MIT
/* `tlsf-trace replay`: how long each pool's calls take on each contender. */
#include <stdio.h>
#include <stdlib.h>

#include "../common/alloc.h"
#include "report.h"
#include "sizing.h"
#include "timing.h"

/* Fewer calls take about as long as reading the clock does. */
#define FEWEST_TIMED_CALLS 100
#define CALLS_TO_TIME 20000000

static void print_time(const struct trial *trial, const struct trial *ours)
{
	printf("%7.2f ns per call (%.2f to %.2f)", trial->net.median,
	       trial->net.low, trial->net.high);
	if (trial != ours && ours->served && ours->net.median > 0)
		printf("  %.2f x libtlsf",
		       trial->net.median / ours->net.median);
	if (trial->pool_size != ours->pool_size)
		printf("  in %zu bytes", trial->pool_size);
	putchar('\n');
}

static void print_text(const struct contenders *contenders,
		       const struct trial *trials, unsigned int rounds)
{
	for (size_t i = 0; i < contenders->count; i++) {
		const struct contender *contender = &contenders->all[i];

		printf("  %-*s ", contenders->name_width, contender->name);
		if (trials[i].served)
			print_time(&trials[i], trials);
		else
			puts(size_obstacle(contender));
	}
	if (trials->served)
		printf("  %u replays each in a pool of %zu bytes; loop %.2f ns per call\n",
		       rounds, trials->pool_size, trials->loop);
}

static void print_json(const struct contenders *contenders,
		       const struct trial *trials, unsigned int rounds)
{
	json_number("runs", rounds);
	json_open("times", '[');
	for (size_t i = 0; i < contenders->count; i++) {
		json_open(NULL, '{');
		json_text("name", contenders->all[i].name);
		if (trials[i].served) {
			json_real("median_ns", trials[i].net.median);
			json_real("low_ns", trials[i].net.low);
			json_real("high_ns", trials[i].net.high);
			json_real("loop_ns", trials[i].loop);
			json_number("size", trials[i].pool_size);
		} else {
			json_text("error", size_obstacle(&contenders->all[i]));
		}
		json_close('}');
	}
	json_close(']');
}

static void print_times(struct report *report, const struct pool *pool)
{
	const struct contenders *contenders = &report->contenders;
	unsigned int rounds = report->analysis->runs;
	struct trial *trials;
	struct stage stage;

	if (pool->script.count < FEWEST_TIMED_CALLS || !pool->script.slots) {
		if (report->analysis->json)
			json_text("error", "too few calls to time");
		else
			puts("  too few calls to time");
		return;
	}
	if (!rounds)
		rounds = rounds_for(&pool->script, CALLS_TO_TIME);
	trials = xcalloc(contenders->count, sizeof(*trials));
	stage_init(&stage, &pool->script);
	trials_prepare(trials, &stage, contenders);
	trials_run(trials, contenders->count, rounds);
	(report->analysis->json ? print_json : print_text)(contenders, trials,
							   rounds);
	report->failed |= !trials->served;
	stage_release(&stage);
	free(trials);
}

int command_replay(const struct analysis *analysis)
{
	struct report report;

	report_open(&report, analysis);
	report_load_contenders(&report, false);
	report_pools(&report, print_times);
	return report_close(
		&report,
		"Times are this machine's medians, with quartiles, after taking off the loop.");
}
