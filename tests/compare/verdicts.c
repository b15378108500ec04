// SPDX-License-Identifier: MIT
/* What tlsf-compare concludes from made-up samples, and how often it errs. */
#include "../../bench/compare/verdict.h"
#include "../support/random.h"
#include "../support/tap.h"
#include "made-up.h"

#define TRIALS 300

static uint64_t generator = 1;

/* Multiplies TLSF's samples by @factor, @jitter more and less by turns. */
static void scale(struct comparison *comparison, enum metric metric,
		  double factor, double jitter)
{
	double *samples =
		comparison->contenders[CONTENDER_TLSF].samples[metric];

	for (int i = 0; i < comparison->runs; i++)
		samples[i] *= factor * (i % 2 ? 1 + jitter : 1 / (1 + jitter));
}

static bool says(const struct comparison *comparison, const char *words)
{
	char *sentence = verdict_sentence(comparison);
	bool found = strstr(sentence, words);

	printf("# %s\n", sentence);
	free(sentence);
	return found;
}

static struct comparison *steady(int runs, double wall, double cpu, double rss)
{
	struct comparison *comparison = made_up(2, runs);

	scale(comparison, METRIC_WALL, wall, 0);
	scale(comparison, METRIC_CPU, cpu, 0);
	scale(comparison, METRIC_RSS, rss, 0);
	scale(comparison, METRIC_FAULTS, 3, 0);
	return comparison;
}

static void test_sentences(void)
{
	require(says(
		steady(5, 0.8, 0.75, 1),
		"better than glibc here: 20% less wall time, 25% less CPU time."));
	require(says(
		steady(5, 0.8, 1, 1.5),
		"better than glibc here: 20% less wall time, but 50% more peak RSS."));
	require(says(
		steady(5, 1.1, 1, 0.5),
		"worse than glibc here: 10% more wall time, but 50% less peak RSS."));
	require(says(
		steady(5, 1, 1, 2),
		"worse than glibc here: 100% more peak RSS, with the same wall time."));
	require(says(steady(5, 1.02, 0.98, 1.05), "the same as glibc"));
	require(says(steady(2, 0.5, 0.5, 0.5), "inconclusive: too few runs"));
}

static enum verdict steady_verdict(double wall, double rss)
{
	return verdict_overall(steady(10, wall, 1, rss), CONTENDER_TLSF);
}

static void test_edge_of_tolerance(void)
{
	for (int permille = 900; permille <= 1100; permille++) {
		enum verdict beyond =
			permille < 1000 ? VERDICT_BETTER : VERDICT_WORSE;
		int distance = abs(permille - 1000);

		require(steady_verdict(permille / 1000.0, 1) ==
			(distance > 20 ? beyond : VERDICT_SAME));
		require(steady_verdict(1, permille / 1000.0) ==
			(distance > 50 ? beyond : VERDICT_SAME));
	}
}

static void test_memory_waits_for_time(void)
{
	struct comparison *comparison = steady(10, 1, 1, 1.012);

	scale(comparison, METRIC_WALL, 0.91, 0.2);
	require(says(comparison,
		     "inconclusive after 10 runs: TLSF's wall time"));
	require(!says(comparison, "RSS"));
	scale(comparison, METRIC_RSS, 2, 0);
	require(verdict_is_open(comparison));
	require(says(comparison, "that of glibc, with 102% more peak RSS."));
}

static void test_one_slow_run(void)
{
	for (int runs = PAIRS_MIN; runs <= 12; runs++) {
		struct comparison *comparison = made_up(2, runs);
		struct finding finding;

		comparison->contenders->samples[METRIC_WALL][1] *= 20;
		finding = verdict_finding(comparison, CONTENDER_TLSF,
					  METRIC_WALL);
		require(finding.percent.estimate == 100);
		require(finding.verdict ==
			(runs < 6 ? VERDICT_INCONCLUSIVE : VERDICT_SAME));
	}
}

static void test_what_judges(void)
{
	struct comparison *comparison = steady(5, 0.5, 1.1, 1);

	comparison->first.stopped = true;
	require(says(comparison, "worse than glibc here: 10% more CPU time."));

	comparison = steady(5, 2, 1, 1);
	made_up_server(comparison);
	scale(comparison, METRIC_KEPT, 0.5, 0);
	require(says(comparison, "50% less kept RSS, with the same metric."));
	scale(comparison, METRIC_SCORE, 1.3, 0);
	require(says(comparison, "better than glibc here: 30% higher metric,"));
	comparison->options.lower_is_better = true;
	require(says(comparison, "worse than glibc here: 30% higher metric,"));
}

/* Up to 20% of jitter, and one run in twenty badly disturbed. */
static double noise(void)
{
	double jitter = (double)(random_below(&generator, 1000) +
				 random_below(&generator, 1000)) /
			10000;

	return (1 + jitter) * (random_below(&generator, 20) ? 1 : 2);
}

/* Looks again and again, as the tool does, on a machine whose speed wanders. */
static enum verdict run_on(double true_ratio)
{
	struct comparison *comparison = made_up(2, 10);
	const struct contender *all = comparison->contenders;

	for (int i = 0; i < ROUNDS_MAX; i++) {
		double drift = 1 + i / 4 % 5 / 20.0;

		all[0].samples[METRIC_WALL][i] = drift * noise();
		all[1].samples[METRIC_WALL][i] = drift * noise() * true_ratio;
	}
	while (verdict_is_open(comparison) &&
	       statistics_next_look(comparison->runs) <= ROUNDS_MAX)
		comparison->runs = statistics_next_look(comparison->runs);
	return verdict_overall(comparison, CONTENDER_TLSF);
}

static int percent_called(double true_ratio, enum verdict verdict)
{
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++)
		count += run_on(true_ratio) == verdict;
	printf("# a ratio of %g is called %s in %d of %d trials\n", true_ratio,
	       verdict_words[verdict], count, TRIALS);
	return (count * 100 + TRIALS / 2) / TRIALS;
}

static void test_error_rates(void)
{
	require(percent_called(1, VERDICT_BETTER) +
			percent_called(1, VERDICT_WORSE) <=
		5);
	require(percent_called(0.95, VERDICT_SAME) <= 1);
	require(percent_called(0.9, VERDICT_BETTER) >= 99);
	require(percent_called(1.1, VERDICT_WORSE) >= 99);
}

int main(void)
{
	tap_run("the closing sentence", test_sentences);
	tap_run("without noise, every ratio has a verdict",
		test_edge_of_tolerance);
	tap_run("memory does not decide while time is open",
		test_memory_waits_for_time);
	tap_run("one slow run moves no ratio", test_one_slow_run);
	tap_run("a metric judges, and a stopped run's time does not",
		test_what_judges);
	tap_run("running on finds 10%, and seldom what is not there",
		test_error_rates);
	return tap_done();
}
