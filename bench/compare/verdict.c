// SPDX-License-Identifier: MIT
#include "verdict.h"

#include <math.h>
#include <stdlib.h>

#include "../common/alloc.h"

/* Page faults explain a difference, but are not one that anybody feels. */
#define DECIDING_METRICS METRIC_FAULTS
#define WIDE_INTERVAL 1.1

const struct metric_style metric_styles[METRIC_COUNT] = {
	[METRIC_WALL] = { "wall time", "wall_seconds", text_seconds },
	[METRIC_CPU] = { "CPU time", "cpu_seconds", text_seconds },
	[METRIC_RSS] = { "peak RSS", "peak_rss_bytes", text_bytes },
	[METRIC_FAULTS] = { "page faults", "page_faults", text_count },
};

const char *const verdict_words[] = {
	[VERDICT_NOISE] = "noise",
	[VERDICT_BETTER] = "better",
	[VERDICT_WORSE] = "worse",
};

struct ratio verdict_ratio(const struct comparison *comparison, int index,
			   int baseline, enum metric metric)
{
	const struct contender *all = comparison->contenders;
	struct ratio ratio = statistics_ratio(all[index].samples[metric],
					      all[baseline].samples[metric],
					      comparison->runs);

	if (metric == METRIC_WALL && comparison->first.stopped)
		ratio.verdict = VERDICT_NOISE;
	return ratio;
}

enum metric verdict_time_metric(const struct comparison *comparison)
{
	return comparison->first.stopped ? METRIC_CPU : METRIC_WALL;
}

enum verdict verdict_overall(const struct comparison *comparison, int index)
{
	enum verdict verdict = VERDICT_NOISE;

	for (int i = 0; i < DECIDING_METRICS && verdict == VERDICT_NOISE; i++)
		verdict = verdict_ratio(comparison, index, CONTENDER_GLIBC, i)
				  .verdict;
	return verdict;
}

static struct ratio tlsf_ratio(const struct comparison *comparison,
			       enum metric metric)
{
	return verdict_ratio(comparison, CONTENDER_TLSF, CONTENDER_GLIBC,
			     metric);
}

static bool time_differs(const struct comparison *comparison)
{
	return tlsf_ratio(comparison, METRIC_WALL).verdict != VERDICT_NOISE ||
	       tlsf_ratio(comparison, METRIC_CPU).verdict != VERDICT_NOISE;
}

/* Appends ", 12% less CPU time" and so on to @text, which it takes over. */
static char *add_differences(char *text, const struct comparison *comparison,
			     enum verdict verdict, const char *joint)
{
	for (int metric = 0; metric < DECIDING_METRICS; metric++) {
		struct ratio ratio = tlsf_ratio(comparison, metric);
		char *longer;

		if (ratio.verdict != verdict)
			continue;
		longer = xasprintf("%s%s%.0f%% %s %s", text, joint,
				   100 * fabs(ratio.estimate - 1),
				   verdict == VERDICT_BETTER ? "less" : "more",
				   metric_styles[metric].title);
		free(text);
		text = longer;
		joint = ", ";
	}
	return text;
}

/* Says how large a difference could still hide in the noise. */
static char *tie_sentence(const struct comparison *comparison)
{
	static const char tie[] =
		"There is no measurable difference between TLSF and glibc here";
	enum metric metric = verdict_time_metric(comparison);
	struct ratio ratio = tlsf_ratio(comparison, metric);

	if (comparison->runs < PAIRS_MIN)
		return xasprintf("%s: too few runs to judge the noise.", tie);
	return xasprintf("%s: %s is between %.2fx and %.2fx%s.", tie,
			 metric_styles[metric].title, ratio.low, ratio.high,
			 ratio.high > ratio.low * WIDE_INTERVAL ?
				 ", which more --runs would narrow" :
				 "");
}

char *verdict_sentence(const struct comparison *comparison)
{
	enum verdict verdict = verdict_overall(comparison, CONTENDER_TLSF);
	bool better = verdict == VERDICT_BETTER;
	char *text, *sentence;

	if (verdict == VERDICT_NOISE)
		return tie_sentence(comparison);
	text = xasprintf("TLSF is %s than glibc here", verdict_words[verdict]);
	text = add_differences(text, comparison, verdict, ": ");
	text = add_differences(text, comparison,
			       better ? VERDICT_WORSE : VERDICT_BETTER,
			       ", but ");
	sentence = xasprintf("%s%s.", text,
			     time_differs(comparison) ?
				     "" :
				     ", with no measurable difference in time");
	free(text);
	return sentence;
}
