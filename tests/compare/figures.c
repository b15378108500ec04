// SPDX-License-Identifier: MIT
/* tlsf-compare's arithmetic, on made-up samples. */
#include <math.h>
#include <string.h>

#include "../../bench/compare/latency.h"
#include "../../bench/compare/score.h"
#include "../../bench/compare/statistics.h"
#include "../support/tap.h"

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
	double typical = pow(9 * 10 * 11 * 12, 0.25);

	require(near(statistics_summary(values, 6).typical, typical));
	require(near(statistics_summary(values, 6).spread, 1.5 / typical));
	require(near(statistics_summary(values, 3).typical, 11));
	require(near(statistics_summary(values, 1).typical, 1000));
	require(statistics_median(values, 6) == 10.5);
}

/*
 * The winsorized logarithms differ by 1 1 2 2 3 3, whose squared deviations add
 * up to 4. Four pairs are kept, and Student's t for 3 degrees is 5.841.
 */
static void test_interval(void)
{
	const double baseline[] = { 1, 1, 1, 1, 1, 1 };
	const double values[] = { exp(-9), exp(1), exp(2),
				  exp(2),  exp(3), exp(9) };
	struct ratio ratio = statistics_ratio(values, baseline, 6);

	require(near(log(ratio.estimate), 2));
	require(near(log(ratio.high), 2 + 5.841 * sqrt(4.0 / (4 * 3))));
	require(near(ratio.low * ratio.high, exp(4)));
}

/* Returns the figure, or 0 if it is refused. */
static double score_of(const char *regex, const char *output)
{
	FILE *file = fmemopen((char *)output, strlen(output), "r");
	struct score_pattern pattern;
	struct score score;
	const char *problem;

	require(file && !score_compile(&pattern, regex));
	problem = score_read(&score, &pattern, file);
	regfree(&pattern.regex);
	fclose(file);
	return problem ? 0 : score.value;
}

static void test_patterns(void)
{
	const char *wrk = "  99%  990.00us\nRequests/sec:  51234.56\n";
	const char *redis =
		"SET: rps=7.0\r \rSET: 689.19 requests per second, p50=0.9 msec";

	require(near(score_of("Requests/sec: +([0-9.]+)", wrk), 51234.56));
	require(near(score_of("Requests/sec:\\s+([\\d.]+)", wrk), 51234.56));
	require(near(score_of("sec:[\\s]*(\\d+)", wrk), 51234.56));
	require(near(score_of("Requests.*?([[:digit:].]+)", wrk), 51234.56));
	require(near(score_of("Requests/sec", wrk), 51234.56));
	require(near(score_of("99%", wrk), 990e-6));
	require(near(score_of("99% +[0-9.]+", wrk), 990e-6));
	require(near(score_of("[0-9.]+ requests per", redis), 689.19));
	require(near(score_of("^SET: [a-z=]*([0-9.]+)", redis), 689.19));
	require(near(score_of("p50", redis), 0.9e-3));
	require(!score_of("requests per second", redis));
	require(!score_of("(SET|GET): [0-9.]+", redis));
	require(!score_of("SET: (.*)", redis));
	require(!score_of("GET", redis));
}

static void test_scores(void)
{
	require(near(score_of("x", "x 1,234,567.5"), 1234567.5));
	require(near(score_of("([0-9,]+) ops", "12,345 ops"), 12345));
	require(near(score_of("x", "\"x\": 1.5e+03,"), 1500));
	require(near(score_of("x", "x=.5"), 0.5));
	require(near(score_of("x", "x 12.5k"), 12500));
	require(near(score_of("x", "x 2MB/s"), 2 << 20));
	require(near(score_of("x", "x 7 sessions"), 7));
	require(near(score_of("x", "x 1\nx 2\ny 3\n"), 2));
	require(!score_of("x ([0-9,]+)", "x 12,5"));
	require(!score_of("x .*([0-9])", "x -5"));
	require(!score_of("x", "x 0.00"));
	require(!score_of("x", "x 1e999"));
	require(!score_of("x", "x nan"));
}

struct reading {
	const char *regex, *line;
	double value; /* 0 if it must be refused */
};

static void check_readings(const struct reading *reading)
{
	bool all_right = true;

	for (; reading->regex; reading++) {
		double value = score_of(reading->regex, reading->line);

		if (reading->value ? near(value, reading->value) : !value)
			continue;
		printf("# %s reads %g in %s\n", reading->regex, value,
		       reading->line);
		all_right = false;
	}
	require(all_right);
}

static void test_separators(void)
{
	static const struct reading readings[] = {
		{ "\"SET\",\"([0-9.]+)", "\"SET\",\"12345.6\",\"0.3\"",
		  12345.6 },
		{ "SET,([0-9.]+)", "SET,123,456.7", 123 },
		{ "SET,([0-9.]+)", "SET,1.234,5", 1.234 },
		{ "([0-9]+),", "12,345,678", 12 },
		{ ",([0-9]+)$", "12,345,678", 678 },
		{ "([^,]+)$", "12,345,678", 678 },
		{ "([0-9,]+)", "12,345,678", 12345678 },
		{ "([0-9]+)$", "12,345,678", 0 },
		{ "([0-9]+), lat", "1,234, lat", 0 },
		{ "SET,", "SET,123,456", 0 },
		{ "x", "x 1.234,5", 0 },
		{ "x", "x 0,125", 0 },
		{ "x", "x 1.234.567", 0 },
		{ "x", "x 12,34,567", 0 },
		{ "x", "x 1'234'567", 0 },
		{ "x", "x 1\u2019234", 0 },
		{ "x", "x 1_234", 0 },
		{ "([0-9]+) ops", "1 234 ops", 0 },
		{ "([0-9]+) ops", "1\u202f234 ops", 0 },
		{ "\\s+([0-9]+) ops", "4 512 ops", 512 },
		{ "x", "x 1:01.50", 0 },
		{ "([0-9.]+)elapsed", "1:01.50elapsed", 0 },
		{ "p99.([0-9]+)", "p99 123", 123 },
		{ "p99", "p99:123", 123 },
		{ "p9", "p99 123", 0 },
		{ "([0-9]+)", "x (\u22125)", 0 },
		{ 0 },
	};

	check_readings(readings);
}

static void test_units(void)
{
	static const struct reading readings[] = {
		{ "x", "x 1.1Gbps", 1.1e9 },
		{ "x", "x 1.1 Gbits/sec", 1.1e9 },
		{ "x ([0-9.]+)", "x 1.1kreq/s", 1100 },
		{ "x", "x 2 kB", 2048 },
		{ "x", "x 2Mi", 2 << 20 },
		{ "x", "x 3 keys", 3 },
		{ "x", "x 3msgs", 3 },
		{ "x", "x 5\u00b5s", 5e-6 },
		{ "x ([0-9]+) ", "x 5 \u03bcs", 5e-6 },
		{ "x", "x 5\u00a0ms", 5e-3 },
		{ "x", "x 1m2.0s", 62 },
		{ "([0-9.]+)s", "real\t0m2.5s", 2.5 },
		{ "x", "x 1h 2min 3s", 3723 },
		{ "x", "x 2s 5ms", 2 },
		{ "x", "x 1.5m", 0 },
		{ "x", "x 1m30", 0 },
		{ "x", "x 1h30m", 0 },
		{ "x", "x 1.1kfoo", 0 },
		{ 0 },
	};

	check_readings(readings);
}

static void test_colours(void)
{
	static const struct reading readings[] = {
		{ "x.*([0-9]+)", "x \033[1;32m75\033[0m", 75 },
		{ "x: ([0-9]+)", "\033[1mx:\033(B\033[m 7\033[2mms", 7e-3 },
		{ "([0-9]+)", "\033]0;run 1\a\033]8;;2\033\\75\033", 75 },
		{ 0 },
	};

	check_readings(readings);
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
	require(!strcmp(score_label(DIMENSION_NONE, 0.52).text, "0.520"));
	require(!strcmp(text_count(1234567).text, "1.23 M"));
}

int main(void)
{
	tap_run("Student's t matches the tables", test_student_t);
	tap_run("the typical figure ignores an outlier", test_summary);
	tap_run("an interval matches one worked out on paper", test_interval);
	tap_run("--metric takes patterns as people type them", test_patterns);
	tap_run("--metric reads a figure whole, with its unit", test_scores);
	tap_run("--metric never guesses what a separator means",
		test_separators);
	tap_run("--metric applies a unit or refuses it", test_units);
	tap_run("--metric sees through colours", test_colours);
	tap_run("buckets tile the times", test_buckets);
	tap_run("percentiles", test_percentiles);
	tap_run("figures get three digits and a unit", test_labels);
	return tap_done();
}
