/* SPDX-License-Identifier: MIT */
/* The kinds of figure, and the part that each has in a comparison. */
#ifndef COMPARE_METRIC_H
#define COMPARE_METRIC_H

#include "../common/text.h"
#include "comparison.h"

struct metric_style {
	const char *title;
	const char *key;	 /* in JSON */
	const char *less, *more; /* the words before the title in a sentence */
	int tolerance_percent;	 /* a difference up to this is none */
};

extern const struct metric_style metric_styles[METRIC_COUNT];

/* Whether the runs have samples of it. */
bool metric_is_measured(const struct comparison *comparison,
			enum metric metric);

/* Whether its samples say anything about the allocators. */
bool metric_is_compared(const struct comparison *comparison,
			enum metric metric);

/* Whether it has a say in the overall verdict. */
bool metric_counts(const struct comparison *comparison, enum metric metric);

/* The weightiest of those that count. */
enum metric metric_chief(const struct comparison *comparison);

bool metric_higher_is_better(const struct comparison *comparison,
			     enum metric metric);

struct label metric_label(const struct comparison *comparison,
			  enum metric metric, double value);

#endif
