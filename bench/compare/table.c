// SPDX-License-Identifier: MIT
/* The report for people. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "comparison.h"
#include "latency.h"
#include "metric.h"
#include "verdict.h"

#define NAME_WIDTH 10
#define TITLE_WIDTH 13
#define VALUE_WIDTH 10
#define SPREAD_WIDTH 8
#define RATIO_COLUMNS "%7s  %-15s %s"
#define LATENCY_WIDTH 10
/* Threads, calls, three times, the worst call, two faults and sleeps. */
#define THREAD_COLUMNS "%8s%8s%9s%9s%9s %-7s%6s%6s%7s\n"

/* A long name gets a line of its own, so that the table fits 80 columns. */
static void print_name(const char *name)
{
	if (strlen(name) > NAME_WIDTH)
		printf("%s\n%*s", name, NAME_WIDTH, "");
	else
		printf("%-*s", NAME_WIDTH, name);
}

static void print_finding(struct finding finding)
{
	char *ratio = xasprintf("%.2fx", finding.percent.estimate / 100);
	char *interval = xasprintf("%.2f to %.2f", finding.percent.low / 100,
				   finding.percent.high / 100);

	printf(RATIO_COLUMNS, ratio,
	       isfinite(finding.percent.high) ? interval : "",
	       verdict_words[finding.verdict]);
	free(interval);
	free(ratio);
}

static void print_figure(const struct comparison *comparison, int index,
			 enum metric metric)
{
	const struct contender *contender = &comparison->contenders[index];
	struct summary summary = statistics_summary(contender->samples[metric],
						    comparison->runs);
	struct label spread = { "" };

	printf("%-*s", TITLE_WIDTH, index ? "" : metric_styles[metric].title);
	if (strlen(contender->name) > NAME_WIDTH)
		printf("%s\n%*s", contender->name, TITLE_WIDTH + NAME_WIDTH,
		       "");
	else
		print_name(contender->name);
	if (comparison->runs > 1)
		snprintf(spread.text, sizeof(spread.text), " +-%.*f%%",
			 summary.spread < 0.0995, 100 * summary.spread);
	printf("%*s%-*s", VALUE_WIDTH,
	       metric_label(comparison, metric, summary.typical).text,
	       index ? SPREAD_WIDTH : 0, spread.text);
	if (index != CONTENDER_BASELINE)
		print_finding(verdict_finding(comparison, index, metric));
	putchar('\n');
}

static void print_times(const struct comparison *comparison)
{
	if (comparison->runs > 1)
		printf("Typical figures of %d interleaved runs each, +- their usual deviation\n",
		       comparison->runs);
	printf("Ratios are to %s; within %d%% in speed or %d%% in memory is the same\n",
	       comparison->contenders[CONTENDER_BASELINE].name,
	       metric_styles[METRIC_CPU].tolerance_percent,
	       metric_styles[METRIC_RSS].tolerance_percent);
	printf("\n%*s%*s" RATIO_COLUMNS "\n",
	       TITLE_WIDTH + NAME_WIDTH + VALUE_WIDTH, "typical", SPREAD_WIDTH,
	       "", "ratio", "99% interval", "verdict");
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		if (metric_is_compared(comparison, metric))
			for (int i = 0; i < comparison->count; i++)
				print_figure(comparison, i, metric);
}

static void print_histogram(const char *name, const struct histogram *histogram)
{
	uint64_t calls = histogram_calls(histogram);

	print_name(name);
	printf("%*s", LATENCY_WIDTH, text_count((double)calls).text);
	for (int i = 0; calls && i <= PERCENTILE_COUNT; i++) {
		uint64_t ns = histogram_percentile_ns(
			histogram, i < PERCENTILE_COUNT ? percentiles[i] : 100);

		printf("%*s", LATENCY_WIDTH,
		       text_seconds((double)ns / 1e9).text);
	}
	putchar('\n');
}

static void print_latency(const struct comparison *comparison)
{
	const struct contender *all = comparison->contenders;
	struct histogram probe = { 0 };

	printf("\nTime per call, from one more run each\n\n%*s",
	       NAME_WIDTH + LATENCY_WIDTH, "calls");
	for (int i = 0; i < PERCENTILE_COUNT; i++)
		printf("%*g%%", LATENCY_WIDTH - 1, percentiles[i]);
	printf("%*s\n", LATENCY_WIDTH, "max");
	for (int call = 0; call < CALL_NOTHING; call++) {
		if (!histogram_calls(&all[CONTENDER_BASELINE].latency[call]))
			continue;
		printf("%s%s\n", call_names[call],
		       call == CALL_ALIGNED ? " calls" : "()");
		for (int i = 0; i < comparison->count; i++) {
			char *name = xasprintf("  %s", all[i].name);

			print_histogram(name, &all[i].latency[call]);
			free(name);
		}
	}
	for (int i = 0; i < comparison->count; i++)
		histogram_add(&probe, &all[i].latency[CALL_NOTHING]);
	puts("The probe's own cost and the machine's interruptions, included above");
	print_histogram("  no call", &probe);
}

static struct label percentile_label(const struct histogram *histogram,
				     double percent)
{
	return text_seconds(
		(double)histogram_percentile_ns(histogram, percent) / 1e9);
}

static void print_thread_title(const struct thread_group *group)
{
	char *name = text_printable(group->sum.name);

	if (group->is_rest)
		printf("The rest: past the first %d threads, or unable to report apart\n",
		       THREAD_LIMIT);
	else if (group->sum.priority)
		printf("\"%s\", %s priority %u\n", name,
		       threads_policy(group->policies).text,
		       group->sum.priority);
	else
		printf("\"%s\", %s\n", name,
		       threads_policy(group->policies).text);
	free(name);
}

static void print_thread_row(const struct contender *contender,
			     const struct thread_group *like)
{
	const struct thread_group *group =
		threads_find(&contender->threads, like);
	char *name = xasprintf("  %s", contender->name);
	const struct thread_record *sum;

	print_name(name);
	free(name);
	if (!group) {
		printf("%8d\n", 0);
		return;
	}
	sum = &group->sum;
	printf(THREAD_COLUMNS, text_count((double)sum->threads).text,
	       text_count((double)histogram_calls(&sum->times)).text,
	       percentile_label(&sum->times, 99).text,
	       percentile_label(&sum->times, 99.99).text,
	       percentile_label(&sum->times, 100).text,
	       call_names[threads_worst_call(group)],
	       text_count((double)sum->minor_faults).text,
	       text_count((double)sum->major_faults).text,
	       text_count((double)sum->sleeps).text);
}

static void print_threads(const struct comparison *comparison)
{
	const struct contender *all = comparison->contenders;
	struct thread_groups titles = { NULL, 0 };

	/* A thread may have shown up under one contender only. */
	for (int i = 0; i < comparison->count; i++)
		for (size_t j = 0; j < all[i].threads.count; j++)
			threads_add(&titles, &all[i].threads.items[j]);
	if (titles.count) {
		puts("\nReal-time threads: their calls, and the faults and sleeps inside those calls\n");
		print_name("");
		printf(THREAD_COLUMNS, "threads", "calls", "99%", "99.99%",
		       "max", "in", "minor", "major", "sleeps");
	}
	for (size_t j = 0; j < titles.count; j++) {
		print_thread_title(&titles.items[j]);
		for (int i = 0; i < comparison->count; i++)
			print_thread_row(&all[i], &titles.items[j]);
	}
	free(titles.items);
}

static bool same_programs(const struct list *a, const struct list *b)
{
	for (size_t i = 0; i < a->count; i++)
		if (!list_contains(b, a->items[i]))
			return false;
	return a->count == b->count;
}

static void print_programs(const char *allocator, const struct list *programs)
{
	printf("Verified to run on %s:", allocator);
	for (size_t i = 0; i < programs->count; i++)
		printf("%s %s", i ? "," : "", programs->items[i]);
	puts(programs->count ? "" : " nothing");
}

static void print_proof(const struct comparison *comparison)
{
	const struct contender *all = comparison->contenders;
	struct list missed = { NULL, 0 };
	bool all_alike = true;

	for (int i = 0; i < comparison->count; i++) {
		const struct testimony *testimony = &all[i].testimony;

		all_alike &= same_programs(&testimony->served,
					   &all->testimony.served);
		for (size_t j = 0; j < testimony->missed.count; j++)
			list_add_once(
				&missed,
				xasprintf("%s", testimony->missed.items[j]));
	}
	if (all_alike)
		print_programs("each allocator", &all->testimony.served);
	for (int i = 0; !all_alike && i < comparison->count; i++)
		print_programs(all[i].name, &all[i].testimony.served);
	for (size_t i = 0; i < missed.count; i++)
		printf("Not compared: %s\n", missed.items[i]);
	list_clear(&missed);
}

static void print_reserve(const struct comparison *comparison)
{
	const struct reserve *reserve = &comparison->reserve;
	char *program = text_printable(reserve->program);

	printf("For real-time use, set TLSF_RESERVE=%s", reserve->size);
	if (comparison->contenders[CONTENDER_TLSF].testimony.served.count > 1)
		printf(" TLSF_ONLY=%s", program);
	putchar('\n');
	free(program);
}

/* Names the leader, and all those that the runs do not show to be behind it. */
static void print_leaders(const struct comparison *comparison,
			  enum metric metric)
{
	const char *joint = ", but not clearly ahead of ";
	int leader = verdict_leader(comparison, metric);

	printf("%s %s: %s",
	       metric_higher_is_better(comparison, metric) ? "Highest" :
							     "Lowest",
	       metric_styles[metric].title,
	       comparison->contenders[leader].name);
	for (int i = 0; i < comparison->count; i++)
		if (i != leader &&
		    !verdict_trails(comparison, i, leader, metric)) {
			printf("%s%s", joint, comparison->contenders[i].name);
			joint = " or ";
		}
	putchar('\n');
}

static void print_server(const struct comparison *comparison)
{
	const struct score *score = &comparison->first.score;
	char *load = text_printable(comparison->options.server.load);
	char *line = text_printable(score->line);

	printf("Load: %s\n", load);
	if (metric_is_measured(comparison, METRIC_SCORE))
		printf("Metric (%s is better): in the warm-up, %s from \"%s\"\n",
		       metric_higher_is_better(comparison, METRIC_SCORE) ?
			       "higher" :
			       "lower",
		       score_label(score->dimension, score->value).text, line);
	free(line);
	free(load);
}

void table_print(const struct comparison *comparison)
{
	char *command = text_command(comparison->options.command);
	char *sentence = verdict_sentence(comparison);

	printf("Command: %s\n", command);
	if (comparison->options.server.load)
		print_server(comparison);
	print_times(comparison);
	if (comparison->options.latency) {
		print_latency(comparison);
		print_threads(comparison);
	}
	putchar('\n');
	print_proof(comparison);
	if (comparison->reserve.size[0])
		print_reserve(comparison);
	for (size_t i = 0; i < comparison->notes.count; i++)
		puts(comparison->notes.items[i]);
	if (comparison->count > CONTENDER_TLSF + 1 &&
	    comparison->runs >= PAIRS_MIN) {
		print_leaders(comparison, metric_chief(comparison));
		print_leaders(comparison, METRIC_RSS);
	}
	printf("\n%s\n", sentence);
	free(sentence);
	free(command);
}
