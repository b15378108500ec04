// SPDX-License-Identifier: MIT
/* tlsf-compare's arithmetic and wording, on made-up samples. */
#include <math.h>
#include <string.h>

#include "../../bench/compare/latency.h"
#include "../../bench/compare/verdict.h"
#include "../random.h"
#include "../tap.h"

#define ROUNDS 10
#define TRIALS 400

static uint64_t generator = 1;

static bool near(double value, double expected)
{
	return fabs(value / expected - 1) < 1e-3;
}

static void test_student_t(void)
{
	require(near(statistics_student_t(0.99, 1), 63.657));
	require(near(statistics_student_t(0.99, 2), 9.925));
	require(near(statistics_student_t(0.99, 5), 4.032));
	require(near(statistics_student_t(0.95, 10), 2.228));
	require(near(statistics_student_t(0.99, 60000), 2.576));
}

static void test_summary(void)
{
	const double values[] = { 1000, 9, 11, 8, 12, 10 };

	require(near(statistics_summary(values, 6).median, 10.5));
	require(near(statistics_summary(values, 6).spread, 1.5 / 10.5));
	require(statistics_summary(values, 1).median == 1000);
}

/* A few percent of jitter, and one run in twenty badly disturbed. */
static double noise(void)
{
	double jitter = (double)(random_below(&generator, 1000) +
				 random_below(&generator, 1000)) /
			30000;

	return (1 + jitter) * (random_below(&generator, 20) ? 1 : 2);
}

static int count_verdicts(double true_ratio, enum verdict verdict)
{
	double values[ROUNDS], baseline[ROUNDS];
	int count = 0;

	for (int trial = 0; trial < TRIALS; trial++) {
		for (int i = 0; i < ROUNDS; i++) {
			double drift = 1 + i / 5.0;

			values[i] = true_ratio * drift * noise();
			baseline[i] = drift * noise();
		}
		count += statistics_ratio(values, baseline, ROUNDS).verdict ==
			 verdict;
	}
	return count;
}

static void test_error_rates(void)
{
	require(count_verdicts(1, VERDICT_NOISE) >= TRIALS * 97 / 100);
	require(count_verdicts(0.9, VERDICT_BETTER) >= TRIALS * 90 / 100);
	require(count_verdicts(1.1, VERDICT_WORSE) >= TRIALS * 90 / 100);
}

/* The sentence when TLSF's figures are glibc's times these factors. */
static bool says(int runs, double wall, double cpu, double rss,
		 const char *words)
{
	const double factors[METRIC_COUNT] = { wall, cpu, rss, 3 };
	double glibc[ROUNDS], tlsf[METRIC_COUNT][ROUNDS];
	struct contender contenders[2] = { 0 };
	struct comparison comparison = { .contenders = contenders,
					 .count = 2,
					 .runs = runs };
	char *sentence;
	bool found;

	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		for (int i = 0; i < runs; i++) {
			glibc[i] = 100 + i;
			tlsf[metric][i] = glibc[i] * factors[metric];
		}
		contenders[CONTENDER_GLIBC].samples[metric] = glibc;
		contenders[CONTENDER_TLSF].samples[metric] = tlsf[metric];
	}
	sentence = verdict_sentence(&comparison);
	printf("# %s\n", sentence);
	found = strstr(sentence, words);
	free(sentence);
	return found;
}

static void test_sentences(void)
{
	require(says(
		5, 0.8, 0.75, 1,
		"better than glibc here: 20% less wall time, 25% less CPU time."));
	require(says(
		5, 0.8, 1, 1.5,
		"better than glibc here: 20% less wall time, but 50% more peak RSS."));
	require(says(
		5, 1.1, 1, 0.5,
		"worse than glibc here: 10% more wall time, but 50% less peak RSS."));
	require(says(
		5, 1, 1, 2,
		"worse than glibc here: 100% more peak RSS, with no measurable difference in time."));
	require(says(5, 1.005, 1, 1, "no measurable difference"));
	require(says(2, 0.5, 0.5, 0.5, "too few runs"));
}

static void test_buckets(void)
{
	for (size_t bucket = 1; bucket < BUCKET_COUNT; bucket++) {
		uint64_t first = bucket_first_ns(bucket);

		require(bucket_of(first) == bucket);
		require(bucket_of(first - 1) == bucket - 1);
	}
	require(bucket_of(UINT64_MAX) == BUCKET_COUNT - 1);
}

static void test_percentiles(void)
{
	struct histogram histogram = { .max_ns = 1000001 };

	histogram.buckets[bucket_of(20)] = 990;
	histogram.buckets[bucket_of(5000)] = 9;
	histogram.buckets[bucket_of(histogram.max_ns)] = 1;
	require(histogram_percentile_ns(&histogram, 99) == 20);
	require(histogram_percentile_ns(&histogram, 99.9) == 5119);
	require(histogram_percentile_ns(&histogram, 99.99) == 1000001);
}

static void test_labels(void)
{
	require(!strcmp(text_seconds(31e-9).text, "31 ns"));
	require(!strcmp(text_seconds(0.0009996).text, "1.00 ms"));
	require(!strcmp(text_seconds(1234).text, "1234 s"));
	require(!strcmp(text_bytes(12.5 * 1024 * 1024).text, "12.5 MiB"));
	require(!strcmp(text_count(1234567).text, "1.23 M"));
}

int main(void)
{
	tap_run("Student's t matches the tables", test_student_t);
	tap_run("median and spread ignore an outlier", test_summary);
	tap_run("noise is seldom a difference, and 10% seldom noise",
		test_error_rates);
	tap_run("the closing sentence", test_sentences);
	tap_run("buckets tile the times", test_buckets);
	tap_run("percentiles", test_percentiles);
	tap_run("figures get three digits and a unit", test_labels);
	return tap_done();
}
