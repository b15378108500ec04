/* SPDX-License-Identifier: MIT */
/* Collects and reads the histograms of the stopwatch module. */
#ifndef COMPARE_LATENCY_H
#define COMPARE_LATENCY_H

#include "../common/list.h"
#include "histogram.h"

#define PERCENTILE_COUNT 4

extern const char *const call_names[CALL_COUNT];
extern const double percentiles[PERCENTILE_COUNT];

/* Adds the stopwatch to @environment. Returns its file, for latency_read(). */
char *latency_attach(struct list *environment);

/* Returns a histogram for each call, from malloc(). */
struct histogram *latency_read(const char *path);

void histogram_add(struct histogram *sum, const struct histogram *part);
uint64_t histogram_calls(const struct histogram *histogram);

/* The time that @percent of the calls stay within, up to a bucket's width. */
uint64_t histogram_percentile_ns(const struct histogram *histogram,
				 double percent);

#endif
