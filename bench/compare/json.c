// SPDX-License-Identifier: MIT
/* The report for scripts: a first line, one for each contender, and a last. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "comparison.h"
#include "latency.h"
#include "metric.h"
#include "verdict.h"

static void print_text(const char *key, const char *text)
{
	printf("\"%s\": ", key);
	text_print_json(text);
	fputs(", ", stdout);
}

/* @items ends in NULL, or is NULL. */
static void print_texts(const char *key, char *const *items)
{
	printf("\"%s\": [", key);
	for (size_t i = 0; items && items[i]; i++) {
		fputs(i ? ", " : "", stdout);
		text_print_json(items[i]);
	}
	fputs("], ", stdout);
}

static void print_metric(const struct comparison *comparison, int index,
			 enum metric metric)
{
	const double *samples = comparison->contenders[index].samples[metric];
	struct summary summary = statistics_summary(samples, comparison->runs);
	struct finding finding = verdict_finding(comparison, index, metric);
	struct ratio ratio = finding.exact;

	printf("\"%s\": {\"typical\": %.12g, \"median\": %.12g, ",
	       metric_styles[metric].key, summary.typical,
	       statistics_median(samples, comparison->runs));
	printf("\"spread\": %.4f, \"ratio\": %.6g, ", summary.spread,
	       ratio.estimate);
	if (isfinite(ratio.high))
		printf("\"low\": %.6g, \"high\": %.6g, ", ratio.low,
		       ratio.high);
	else
		fputs("\"low\": null, \"high\": null, ", stdout);
	print_text("verdict", verdict_words[finding.verdict]);
	fputs("\"samples\": [", stdout);
	for (int i = 0; i < comparison->runs; i++)
		printf("%s%.12g", i ? ", " : "", samples[i]);
	fputs("]}, ", stdout);
}

static void print_histogram(const struct histogram *histogram)
{
	printf("\"calls\": %" PRIu64, histogram_calls(histogram));
	for (int i = 0; i < PERCENTILE_COUNT; i++)
		printf(", \"p%g\": %" PRIu64, percentiles[i],
		       histogram_percentile_ns(histogram, percentiles[i]));
	printf(", \"max\": %" PRIu64, histogram->max_ns);
}

static void print_latency(const struct histogram *histograms)
{
	fputs("\"latency_ns\": {", stdout);
	for (int call = 0; call < CALL_COUNT; call++) {
		printf("%s\"%s\": {", call ? ", " : "", call_names[call]);
		print_histogram(&histograms[call]);
		putchar('}');
	}
	fputs("}, ", stdout);
}

static void print_thread_group(const struct thread_group *group)
{
	const struct thread_record *sum = &group->sum;

	putchar('{');
	if (group->is_rest) {
		fputs("\"name\": null, \"policy\": null, \"priority\": null, ",
		      stdout);
	} else {
		print_text("name", sum->name);
		print_text("policy", threads_policy(group->policies).text);
		printf("\"priority\": %" PRIu32 ", ", sum->priority);
	}
	printf("\"threads\": %" PRIu64 ", \"latency_ns\": {", sum->threads);
	print_histogram(&sum->times);
	fputs("}, ", stdout);
	print_text("worst_call", call_names[threads_worst_call(group)]);
	printf("\"minor_faults\": %" PRIu64 ", ", sum->minor_faults);
	printf("\"major_faults\": %" PRIu64 ", ", sum->major_faults);
	printf("\"sleeps\": %" PRIu64 "}", sum->sleeps);
}

static void print_threads(const struct thread_groups *groups)
{
	fputs("\"realtime_threads\": [", stdout);
	for (size_t i = 0; i < groups->count; i++) {
		fputs(i ? ", " : "", stdout);
		print_thread_group(&groups->items[i]);
	}
	fputs("], ", stdout);
}

static void print_contender(const struct comparison *comparison, int index)
{
	const struct contender *contender = &comparison->contenders[index];

	putchar('{');
	print_text("name", contender->name);
	print_text("library", contender->library);
	print_texts("settings", contender->settings.items);
	print_texts("programs", contender->testimony.served.items);
	print_texts("missed", contender->testimony.missed.items);
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		if (metric_is_measured(comparison, metric))
			print_metric(comparison, index, metric);
	if (contender->latency)
		print_latency(contender->latency);
	if (contender->threads.count)
		print_threads(&contender->threads);
	printf("\"verdict\": \"%s\"}%s\n",
	       verdict_words[verdict_overall(comparison, index)],
	       index + 1 < comparison->count ? "," : "");
}

static void print_server(const struct comparison *comparison)
{
	static const char *const units[] = { [DIMENSION_NONE] = NULL,
					     [DIMENSION_SECONDS] = "seconds",
					     [DIMENSION_BYTES] = "bytes" };
	const struct server_plan *server = &comparison->options.server;

	print_text("ready", server->ready);
	print_text("load", server->load);
	if (!server->score.text)
		return;
	print_text("metric", server->score.text);
	print_text("metric_unit", units[comparison->first.score.dimension]);
	printf("\"higher_is_better\": %s, ",
	       metric_higher_is_better(comparison, METRIC_SCORE) ? "true" :
								   "false");
}

void json_print(const struct comparison *comparison)
{
	const struct reserve *reserve = &comparison->reserve;
	char *sentence = verdict_sentence(comparison);

	putchar('{');
	print_texts("command", comparison->options.command);
	if (comparison->options.server.load)
		print_server(comparison);
	printf("\"runs\": %d, \"stopped\": %s, \"contenders\": [\n",
	       comparison->runs, comparison->first.stopped ? "true" : "false");
	for (int i = 0; i < comparison->count; i++)
		print_contender(comparison, i);
	fputs("], ", stdout);
	print_text("reserve", reserve->size[0] ? reserve->size : NULL);
	print_text("reserve_for", reserve->size[0] ? reserve->program : NULL);
	print_texts("notes", comparison->notes.items);
	print_text("sentence", sentence);
	printf("\"verdict\": \"%s\"}\n",
	       verdict_words[verdict_overall(comparison, CONTENDER_TLSF)]);
	free(sentence);
}
