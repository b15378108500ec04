/* SPDX-License-Identifier: MIT */
#ifndef BENCH_COMMON_MEDIAN_H
#define BENCH_COMMON_MEDIAN_H

#include <stdlib.h>

static inline int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

/* Leaves @values sorted. */
static inline double sort_for_median(double *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_value);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif
