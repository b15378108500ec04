// SPDX-License-Identifier: MIT
#include "verdict.h"

#include <math.h>
#include <stdlib.h>

#include "../common/alloc.h"

/* Page faults explain a difference, but are not one that anybody feels. */
#define DECIDING_METRICS METRIC_FAULTS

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

enum verdict verdict_overall(const struct comparison *comparison, int index)
{
	enum verdict verdict = VERDICT_NOISE;

	for (int i = 0; i < DECIDING_METRICS && verdict == VERDICT_NOISE; i++)
		verdict = verdict_ratio(comparison, index, CONTENDER_GLIBC, i)
				  .verdict;
	return verdict;
}

/* Appends ", 12% less CPU time" and so on to @text, which it takes over. */
static char *add_differences(char *text, const struct comparison *comparison,
			     enum verdict verdict, const char *joint)
{
	for (int metric = 0; metric < DECIDING_METRICS; metric++) {
		struct ratio ratio = verdict_ratio(comparison, CONTENDER_TLSF,
						   CONTENDER_GLIBC, metric);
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

char *verdict_sentence(const struct comparison *comparison)
{
	enum verdict verdict = verdict_overall(comparison, CONTENDER_TLSF);
	bool better = verdict == VERDICT_BETTER;
	char *text, *sentence;

	if (verdict == VERDICT_NOISE)
		return xasprintf(
			"There is no measurable difference between TLSF and glibc here%s.",
			comparison->runs < PAIRS_MIN ?
				": too few runs to judge the noise" :
				"");
	text = xasprintf("TLSF is %s than glibc here", verdict_words[verdict]);
	text = add_differences(text, comparison, verdict, ": ");
	text = add_differences(text, comparison,
			       better ? VERDICT_WORSE : VERDICT_BETTER,
			       ", but ");
	sentence = xasprintf("%s.", text);
	free(text);
	return sentence;
}
