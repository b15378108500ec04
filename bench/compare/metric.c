// SPDX-License-Identifier: MIT
/* Says which figures a comparison has, which decide, and how they are shown. */
#include "metric.h"

/* The size of the environment alone can shift every run by a percent or so. */
#define SPEED_TOLERANCE 2
/* Memory repeats so well that a few pages would otherwise decide a verdict. */
#define MEMORY_TOLERANCE 5

const struct metric_style metric_styles[METRIC_COUNT] = {
	[METRIC_SCORE] = { "metric", "metric", "lower", "higher",
			   SPEED_TOLERANCE },
	[METRIC_WALL] = { "wall time", "wall_seconds", "less", "more",
			  SPEED_TOLERANCE },
	[METRIC_CPU] = { "CPU time", "cpu_seconds", "less", "more",
			 SPEED_TOLERANCE },
	[METRIC_RSS] = { "peak RSS", "peak_rss_bytes", "less", "more",
			 MEMORY_TOLERANCE },
	[METRIC_KEPT] = { "kept RSS", "kept_rss_bytes", "less", "more",
			  MEMORY_TOLERANCE },
	[METRIC_FAULTS] = { "page faults", "page_faults", "fewer", "more",
			    MEMORY_TOLERANCE },
};

bool metric_is_measured(const struct comparison *comparison, enum metric metric)
{
	if (metric == METRIC_SCORE)
		return comparison->options.server.score.text;
	return metric != METRIC_KEPT || comparison->options.server.load;
}

bool metric_is_compared(const struct comparison *comparison, enum metric metric)
{
	if (metric == METRIC_WALL)
		return !comparison->first.stopped;
	return metric_is_measured(comparison, metric);
}

bool metric_counts(const struct comparison *comparison, enum metric metric)
{
	/* Page faults explain a difference, but nobody feels them as one. */
	if (metric == METRIC_FAULTS)
		return false;
	if (metric == METRIC_WALL &&
	    metric_is_measured(comparison, METRIC_SCORE))
		return false;
	return metric_is_compared(comparison, metric);
}

enum metric metric_chief(const struct comparison *comparison)
{
	int metric = 0;

	while (!metric_counts(comparison, metric))
		metric++;
	return metric;
}

bool metric_higher_is_better(const struct comparison *comparison,
			     enum metric metric)
{
	return metric == METRIC_SCORE && !comparison->options.lower_is_better;
}

struct label metric_label(const struct comparison *comparison,
			  enum metric metric, double value)
{
	switch (metric) {
	case METRIC_SCORE:
		return score_label(comparison->first.score.dimension, value);
	case METRIC_WALL:
	case METRIC_CPU:
		return text_seconds(value);
	case METRIC_RSS:
	case METRIC_KEPT:
		return text_bytes(value);
	default:
		return text_count(value);
	}
}
