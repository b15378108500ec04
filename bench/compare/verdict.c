// SPDX-License-Identifier: MIT
/*
 * Judges the ratios. A verdict is taken from the rounded figures that the table
 * prints, so that a reader who applies the rule to them always agrees with it.
 */
#include "verdict.h"

#include <math.h>
#include <stdlib.h>

#include "../common/alloc.h"
#include "metric.h"

/* Keeps a ratio of 1.02 from being rounded up for an error in its last bit. */
#define ROUNDING_SLACK 1e-9

const char *const verdict_words[] = {
	[VERDICT_INCONCLUSIVE] = "inconclusive",
	[VERDICT_SAME] = "same",
	[VERDICT_BETTER] = "better",
	[VERDICT_WORSE] = "worse",
};

/*
 * A ratio of 1.021 prints as 1.02, and its interval as 1.02 to 1.03 however
 * long we run. So an interval that lies wholly past the tolerance decides too.
 */
static enum verdict judge(struct ratio percent, int tolerance,
			  bool higher_is_better)
{
	int least = 100 - tolerance, most = 100 + tolerance;

	if (percent.low >= least && percent.high <= most)
		return VERDICT_SAME;
	if (percent.high <= least ||
	    (percent.high < 100 && percent.estimate < least))
		return higher_is_better ? VERDICT_WORSE : VERDICT_BETTER;
	if (percent.low >= most ||
	    (percent.low > 100 && percent.estimate > most))
		return higher_is_better ? VERDICT_BETTER : VERDICT_WORSE;
	return VERDICT_INCONCLUSIVE;
}

static struct finding compare_two(const struct comparison *comparison,
				  int index, int other, enum metric metric)
{
	const struct contender *all = comparison->contenders;
	struct ratio exact =
		statistics_ratio(all[index].samples[metric],
				 all[other].samples[metric], comparison->runs);
	struct ratio percent;

	if (!metric_is_compared(comparison, metric)) {
		exact.low = 0;
		exact.high = INFINITY;
	}
	percent = (struct ratio){ round(100 * exact.estimate),
				  floor(100 * exact.low + ROUNDING_SLACK),
				  ceil(100 * exact.high - ROUNDING_SLACK) };
	return (struct finding){
		exact, percent,
		judge(percent, metric_styles[metric].tolerance_percent,
		      metric_higher_is_better(comparison, metric))
	};
}

struct finding verdict_finding(const struct comparison *comparison, int index,
			       enum metric metric)
{
	return compare_two(comparison, index, CONTENDER_BASELINE, metric);
}

/* Returns METRIC_COUNT if all that count are the same. */
static enum metric deciding_metric(const struct comparison *comparison,
				   int index)
{
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		if (metric_counts(comparison, metric) &&
		    verdict_finding(comparison, index, metric).verdict !=
			    VERDICT_SAME)
			return metric;
	return METRIC_COUNT;
}

enum verdict verdict_overall(const struct comparison *comparison, int index)
{
	enum metric metric = deciding_metric(comparison, index);

	if (metric == METRIC_COUNT)
		return VERDICT_SAME;
	return verdict_finding(comparison, index, metric).verdict;
}

bool verdict_is_open(const struct comparison *comparison)
{
	for (int i = CONTENDER_TLSF; i < comparison->count; i++)
		if (verdict_overall(comparison, i) == VERDICT_INCONCLUSIVE)
			return true;
	return false;
}

int verdict_leader(const struct comparison *comparison, enum metric metric)
{
	bool higher = metric_higher_is_better(comparison, metric);
	int leader = 0;

	for (int i = 1; i < comparison->count; i++) {
		double ratio = compare_two(comparison, i, leader, metric)
				       .exact.estimate;

		if (higher ? ratio > 1 : ratio < 1)
			leader = i;
	}
	return leader;
}

bool verdict_trails(const struct comparison *comparison, int index, int leader,
		    enum metric metric)
{
	/* The table has this pair inverted, which rounds differently. */
	if (index == CONTENDER_BASELINE)
		return verdict_finding(comparison, leader, metric).verdict ==
		       VERDICT_BETTER;
	return compare_two(comparison, index, leader, metric).verdict ==
	       VERDICT_WORSE;
}

/*
 * Appends @joint and "12% less CPU time" and so on to @text, for each metric on
 * which TLSF has this verdict. Returns whether there was any.
 */
static bool add_differences(char **text, const struct comparison *comparison,
			    enum verdict verdict, const char *joint)
{
	bool any = false;

	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		const struct metric_style *style = &metric_styles[metric];
		struct finding finding;
		double change;
		char *longer;

		if (!metric_counts(comparison, metric))
			continue;
		finding = verdict_finding(comparison, CONTENDER_TLSF, metric);
		if (finding.verdict != verdict)
			continue;
		change = finding.percent.estimate - 100;
		longer = xasprintf("%s%s%.0f%% %s %s", *text,
				   any ? ", " : joint, fabs(change),
				   change < 0 ? style->less : style->more,
				   style->title);
		free(*text);
		*text = longer;
		any = true;
	}
	return any;
}

static char *decided_sentence(const struct comparison *comparison,
			      enum metric decider, enum verdict verdict)
{
	enum metric chief = metric_chief(comparison);
	char *text =
		xasprintf("TLSF is %s than %s here", verdict_words[verdict],
			  comparison->contenders[CONTENDER_BASELINE].name);
	char *sentence;

	add_differences(&text, comparison, verdict, ": ");
	add_differences(&text, comparison,
			verdict == VERDICT_BETTER ? VERDICT_WORSE :
						    VERDICT_BETTER,
			", but ");
	if (decider == chief)
		sentence = xasprintf("%s.", text);
	else
		sentence = xasprintf("%s, with the same %s.", text,
				     metric_styles[chief].title);
	free(text);
	return sentence;
}

static char *open_sentence(const struct comparison *comparison,
			   enum metric decider, struct ratio percent)
{
	char *text, *sentence;
	bool any;

	if (comparison->runs < PAIRS_MIN)
		return xasprintf(
			"The comparison is inconclusive: too few runs to judge the noise.");
	text = xasprintf(
		"The comparison is inconclusive after %d runs: TLSF's %s is %.2f to %.2f times that of %s",
		comparison->runs, metric_styles[decider].title,
		percent.low / 100, percent.high / 100,
		comparison->contenders[CONTENDER_BASELINE].name);
	any = add_differences(&text, comparison, VERDICT_BETTER, ", with ");
	add_differences(&text, comparison, VERDICT_WORSE,
			any ? " and " : ", with ");
	sentence =
		xasprintf("%s. More time, with --budget, may settle it.", text);
	free(text);
	return sentence;
}

char *verdict_sentence(const struct comparison *comparison)
{
	enum metric decider = deciding_metric(comparison, CONTENDER_TLSF);
	struct finding finding;

	if (decider == METRIC_COUNT)
		return xasprintf(
			"TLSF is the same as %s here, within %d%% in speed and %d%% in memory.",
			comparison->contenders[CONTENDER_BASELINE].name,
			metric_styles[METRIC_CPU].tolerance_percent,
			metric_styles[METRIC_RSS].tolerance_percent);
	finding = verdict_finding(comparison, CONTENDER_TLSF, decider);
	if (finding.verdict == VERDICT_INCONCLUSIVE)
		return open_sentence(comparison, decider, finding.percent);
	return decided_sentence(comparison, decider, finding.verdict);
}
