/* SPDX-License-Identifier: MIT */
/* From samples to words: what the table and the JSON both say. */
#ifndef COMPARE_VERDICT_H
#define COMPARE_VERDICT_H

#include "../common/text.h"
#include "comparison.h"
#include "statistics.h"

struct metric_style {
	const char *title;
	const char *key;
	struct label (*format)(double value);
};

extern const struct metric_style metric_styles[METRIC_COUNT];
extern const char *const verdict_words[];

/* Contender @index against contender @baseline. */
struct ratio verdict_ratio(const struct comparison *comparison, int index,
			   int baseline, enum metric metric);

/* Wall time, unless --stop-after made that the same for all. */
enum metric verdict_time_metric(const struct comparison *comparison);

/* Against glibc: wall time decides, else CPU time, else peak RSS. */
enum verdict verdict_overall(const struct comparison *comparison, int index);

/* The closing sentence, on TLSF against glibc, from malloc(). */
char *verdict_sentence(const struct comparison *comparison);

#endif
