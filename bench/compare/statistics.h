/* SPDX-License-Identifier: MIT */
/* The one estimator behind every figure, ratio and verdict of the report. */
#ifndef COMPARE_STATISTICS_H
#define COMPARE_STATISTICS_H

#include <stddef.h>

/* Fewer pairs than this say nothing about the noise. */
#define PAIRS_MIN 3

struct summary {
	double typical;
	double spread; /* median distance from that, as a share of it */
};

struct ratio {
	double estimate;  /* one typical figure over the other */
	double low, high; /* 99% interval; 0 to infinity with too few pairs */
};

struct summary statistics_summary(const double *values, size_t count);

/* Compares @values with @baseline, where equal indexes are from one round. */
struct ratio statistics_ratio(const double *values, const double *baseline,
			      size_t count);

double statistics_median(const double *values, size_t count);

/*
 * After how many rounds to look again at an answer that is open after @rounds.
 * Every look is a chance to mistake noise for a difference, so they are few.
 */
int statistics_next_look(int rounds);

/* The t that Student's |T| stays under with probability @confidence. */
double statistics_student_t(double confidence, size_t degrees_of_freedom);

#endif
