// SPDX-License-Identifier: MIT
/*
 * A contender's typical figure is the geometric mean of its runs without the
 * highest and the lowest fifth, so a few disturbed runs neither make a
 * difference nor hide one. A ratio is one typical figure over another and
 * nothing else, so the figures, the ratios and the ranking cannot disagree.
 *
 * The interval is Yuen's for paired trimmed means: Student's, with the standard
 * error taken from the differences, round by round, of the winsorized
 * logarithms. That cancels a drift which is slower than a round.
 */
#include "statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/median.h"

/* Strict, because the answer rests on several tests and several looks. */
#define CONFIDENCE 0.99
/* One in this many runs is set aside at each end. */
#define TRIM_DIVISOR 5
/* With fewer pairs, trimming leaves too few for an interval. */
#define WINSORIZED_PAIRS_MIN 6
/* Keeps a figure of zero, as from a coarse CPU clock, out of log(). */
#define LEAST_FIGURE 1e-12
#define INTEGRATION_STEPS 20000

static double mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return sum / (double)count;
}

static double logarithm(double value)
{
	return log(fmax(value, LEAST_FIGURE));
}

/* The mean of the logarithms that trimming keeps, and the extremes of those. */
struct middle {
	double mean, lowest, highest;
	size_t count;
};

static struct middle find_middle(const double *values, size_t count)
{
	double *logs = xcalloc(count, sizeof(*logs));
	size_t trim = count / TRIM_DIVISOR;
	struct middle middle;

	/* Even among three runs, one slow one must not move the figure. */
	if (!trim && count >= PAIRS_MIN)
		trim = 1;
	for (size_t i = 0; i < count; i++)
		logs[i] = logarithm(values[i]);
	qsort(logs, count, sizeof(*logs), by_value);
	middle = (struct middle){ mean(logs + trim, count - 2 * trim),
				  logs[trim], logs[count - 1 - trim],
				  count - 2 * trim };
	free(logs);
	return middle;
}

double statistics_median(const double *values, size_t count)
{
	double *work = xcalloc(count, sizeof(*work));
	double median;

	memcpy(work, values, count * sizeof(*work));
	median = sort_for_median(work, count);
	free(work);
	return median;
}

struct summary statistics_summary(const double *values, size_t count)
{
	struct summary summary = { exp(find_middle(values, count).mean), 0 };
	double *distances = xcalloc(count, sizeof(*distances));

	for (size_t i = 0; i < count; i++)
		distances[i] = fabs(
			fmax(values[i], LEAST_FIGURE) / summary.typical - 1);
	summary.spread = sort_for_median(distances, count);
	free(distances);
	return summary;
}

int statistics_next_look(int rounds)
{
	return rounds + (rounds + 1) / 2;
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

/* Half the width of the interval, where @kept of the pairs carry weight. */
static double student_margin(const double *differences, size_t count,
			     size_t kept)
{
	static size_t kept_before;
	static double t;
	double centre = mean(differences, count), squares = 0;

	/* Finding t is slow, and a whole report needs the same one. */
	if (kept != kept_before)
		t = statistics_student_t(CONFIDENCE, kept - 1);
	kept_before = kept;
	for (size_t i = 0; i < count; i++)
		squares += pow(differences[i] - centre, 2);
	return t * sqrt(squares / (double)kept / (double)(kept - 1));
}

static double winsorized(double value, const struct middle *middle)
{
	return fmin(fmax(logarithm(value), middle->lowest), middle->highest);
}

struct ratio statistics_ratio(const double *values, const double *baseline,
			      size_t count)
{
	struct middle ours = find_middle(values, count);
	struct middle theirs = find_middle(baseline, count);
	double *differences = xcalloc(count, sizeof(*differences));
	double centre = ours.mean - theirs.mean, margin = INFINITY;

	if (count >= WINSORIZED_PAIRS_MIN) {
		for (size_t i = 0; i < count; i++)
			differences[i] = winsorized(values[i], &ours) -
					 winsorized(baseline[i], &theirs);
		margin = student_margin(differences, count, ours.count);
	} else if (count >= PAIRS_MIN) {
		/* Wide enough to hold the plain paired interval. */
		for (size_t i = 0; i < count; i++)
			differences[i] =
				logarithm(values[i]) - logarithm(baseline[i]);
		margin = student_margin(differences, count, count) +
			 fabs(mean(differences, count) - centre);
	}
	free(differences);
	return (struct ratio){ exp(centre), exp(centre - margin),
			       exp(centre + margin) };
}
