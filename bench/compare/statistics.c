// SPDX-License-Identifier: MIT
/*
 * Each round gives one ratio, which cancels any drift that is slower than a
 * round. The estimate is the trimmed mean of their logarithms, so a few
 * disturbed runs neither make a difference nor hide one. Its interval is
 * Student's, with the standard error taken from the winsorized sample (the
 * Tukey-McLaughlin method).
 */
#include "statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/median.h"

/* Strict, because the closing sentence rests on three such tests. */
#define CONFIDENCE 0.99
/* One in this many ratios is set aside at each end. */
#define TRIM_DIVISOR 5
/* With fewer pairs than this, trimming costs more certainty than it buys. */
#define TRIM_PAIRS_MIN 6
/* The size of the environment alone can shift every run by this much. */
#define SMALLEST_DIFFERENCE 1.01
#define INTEGRATION_STEPS 20000

static double mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

struct summary statistics_summary(const double *values, size_t count)
{
	double *work = xcalloc(count, sizeof(*work));
	struct summary summary = { 0, 0 };

	memcpy(work, values, count * sizeof(*work));
	summary.median = sort_for_median(work, count);
	for (size_t i = 0; i < count; i++)
		work[i] = fabs(work[i] - summary.median);
	if (summary.median)
		summary.spread = sort_for_median(work, count) / summary.median;
	free(work);
	return summary;
}

/* With t = sqrt(n) tan(angle), Student's density is cos(angle)^(n - 1). */
double statistics_student_t(double confidence, size_t degrees_of_freedom)
{
	const double step = M_PI_2 / INTEGRATION_STEPS;
	double n = (double)degrees_of_freedom;
	double area = sqrt(M_PI) / 2 * exp(lgamma(n / 2) - lgamma((n + 1) / 2));
	double left = confidence * area, angle = 0, height = 1;

	for (int i = 0; i < INTEGRATION_STEPS && left > 0; i++) {
		height = pow(cos(angle + step / 2), n - 1);
		left -= height * step;
		angle += step;
	}
	return sqrt(n) * tan(angle + left / height);
}

/* Winsorizes @sorted: the @trim values at each end become the nearest kept. */
static double trimmed_mean_margin(double *sorted, size_t count, size_t trim)
{
	size_t kept = count - 2 * trim;
	double centre, squares = 0;

	if (count < PAIRS_MIN)
		return INFINITY;
	for (size_t i = 0; i < trim; i++) {
		sorted[i] = sorted[trim];
		sorted[count - 1 - i] = sorted[count - 1 - trim];
	}
	centre = mean(sorted, count);
	for (size_t i = 0; i < count; i++)
		squares += pow(sorted[i] - centre, 2);
	return statistics_student_t(CONFIDENCE, kept - 1) *
	       sqrt(squares / (double)kept / (double)(kept - 1));
}

struct ratio statistics_ratio(const double *values, const double *baseline,
			      size_t count)
{
	/* Keeps a figure of zero, as from a coarse CPU clock, out of log(). */
	const double least = 1e-6;
	double *logs = xcalloc(count, sizeof(*logs));
	size_t trim = count < TRIM_PAIRS_MIN ? 0 : count / TRIM_DIVISOR;
	double centre, margin;
	struct ratio ratio;

	for (size_t i = 0; i < count; i++)
		logs[i] =
			log(fmax(values[i], least) / fmax(baseline[i], least));
	qsort(logs, count, sizeof(*logs), by_value);
	centre = mean(logs + trim, count - 2 * trim);
	margin = trimmed_mean_margin(logs, count, trim);
	free(logs);

	ratio = (struct ratio){ exp(centre), exp(centre - margin),
				exp(centre + margin), VERDICT_NOISE };
	if (fabs(centre) > fmax(margin, log(SMALLEST_DIFFERENCE)))
		ratio.verdict = centre < 0 ? VERDICT_BETTER : VERDICT_WORSE;
	return ratio;
}
