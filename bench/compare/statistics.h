/* SPDX-License-Identifier: MIT */
#ifndef COMPARE_STATISTICS_H
#define COMPARE_STATISTICS_H

#include <stddef.h>

/* Fewer pairs than this say nothing about the noise. */
#define PAIRS_MIN 3

struct summary {
	double median;
	double spread; /* median distance from the median, as a share of it */
};

/* Lower figures are better. */
enum verdict {
	VERDICT_NOISE,
	VERDICT_BETTER,
	VERDICT_WORSE
};

struct ratio {
	double estimate;
	double low, high; /* 99% interval; 0 to infinity with too few pairs */
	enum verdict verdict;
};

struct summary statistics_summary(const double *values, size_t count);

/* Compares @values with @baseline, where equal indexes are from one round. */
struct ratio statistics_ratio(const double *values, const double *baseline,
			      size_t count);

/* The t that Student's |T| stays under with probability @confidence. */
double statistics_student_t(double confidence, size_t degrees_of_freedom);

#endif
