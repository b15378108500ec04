// SPDX-License-Identifier: MIT
/*
 * Prints tlsf-compare's table for seeded random samples, and reads it back as a
 * person would: figures, ratios, intervals, words, leaders and the closing
 * sentence must all tell one story. Nothing but the text is consulted.
 */
#include <math.h>

#include "../support/random.h"
#include "../support/tap.h"
#include "made-up.h"

#define SEEDS 1500
/* Two figures of three digits each can be off by this much in their ratio. */
#define PRINTING_ERROR 0.0101
#define TITLE_WIDTH 13

/* In order of weight, as in the manual. */
static const char *const titles[METRIC_COUNT] = { "metric",   "wall time",
						  "CPU time", "peak RSS",
						  "kept RSS", "page faults" };

struct row {
	double figure;
	long ratio, low, high; /* in percent */
	char word[16];
};

static struct comparison *comparison;
static char *table;
static int words_seen[4];

static double uniform(uint64_t *state)
{
	return random_below(state, 1 << 20) / (double)(1 << 20);
}

/* From quiet to wild, with near ties, outliers and two-speed machines. */
static void invent_samples(uint64_t *state, int metric)
{
	double jitter = pow(10, -3 * uniform(state));
	double gap = pow(10, -2.5 * uniform(state));
	uint32_t slow_percent = random_below(state, 3) * 20;

	for (int i = 0; i < comparison->count; i++) {
		double level = 1e4 * exp(gap * (uniform(state) - 0.5));

		for (int round = 0; round < comparison->runs; round++)
			comparison->contenders[i].samples[metric][round] =
				level * exp(jitter * uniform(state)) *
				(random_below(state, 100) < slow_percent ? 3 :
									   1);
	}
}

static void print_table(uint64_t state)
{
	int count = 2 + random_below(&state, CONTENDERS_MAX - 1);
	FILE *real_stdout = stdout;
	size_t size;

	comparison = made_up(count, 2 + random_size(&state, 0, 6));
	if (random_below(&state, 2)) {
		made_up_server(comparison);
		comparison->options.lower_is_better = random_below(&state, 2);
	} else {
		comparison->first.stopped = !random_below(&state, 4);
	}
	for (int metric = 0; metric < METRIC_COUNT; metric++)
		invent_samples(&state, metric);
	free(table);
	stdout = open_memstream(&table, &size);
	table_print(comparison);
	fclose(stdout);
	stdout = real_stdout;
}

static const char *line_starting(const char *first, const char *second)
{
	char start[64];
	const char *line;

	snprintf(start, sizeof(start), "\n%s%s", first, second);
	line = strstr(table, start);
	return line ? line + 1 : NULL;
}

/* Returns whether the table has that metric. */
static bool read_rows(int metric, struct row rows[CONTENDERS_MAX])
{
	const char *line = line_starting(titles[metric], "  ");

	for (int i = 0; line && i < comparison->count; i++) {
		double ratio, low, high;
		char unit[8];

		require(sscanf(line + TITLE_WIDTH, "%*s %lf %7s",
			       &rows[i].figure, unit) == 2);
		rows[i].figure *= *unit == 'k' ? 1000 : 1;
		if (i) {
			require(sscanf(strstr(line, "+-"),
				       "%*s %lfx %lf to %lf %15s", &ratio, &low,
				       &high, rows[i].word) == 4);
			rows[i].ratio = lround(100 * ratio);
			rows[i].low = lround(100 * low);
			rows[i].high = lround(100 * fmin(high, 1e6));
		}
		line = strchr(line, '\n') + 1;
	}
	return line;
}

static bool higher_is_better(int metric)
{
	return metric == METRIC_SCORE && strstr(table, "(higher is better)");
}

static void check_row(int metric, const struct row *row, double baseline)
{
	long tolerance = metric <= METRIC_CPU ? 2 : 5;
	double quotient = 100 * row->figure / baseline;
	bool is_within =
		row->low >= 100 - tolerance && row->high <= 100 + tolerance;
	bool is_past =
		row->low >= 100 + tolerance || row->high <= 100 - tolerance;
	bool differs = is_past || ((row->low > 100 || row->high < 100) &&
				   labs(row->ratio - 100) > tolerance);
	bool is_ahead = higher_is_better(metric) ? row->figure > baseline :
						   row->figure < baseline;
	static const char *const words[] = { "inconclusive", "same", "better",
					     "worse" };
	int expected = is_within ? 1 : differs ? 3 - is_ahead : 0;

	require(fabs(quotient - row->ratio) <= 0.5 + quotient * PRINTING_ERROR);
	require(row->low <= row->ratio && row->ratio <= row->high);
	require(!strcmp(row->word, words[expected]));
	words_seen[expected]++;
}

static void check_leader(int metric, const struct row *rows)
{
	bool higher = higher_is_better(metric);
	const char *line =
		line_starting(higher ? "Highest " : "Lowest ", titles[metric]);
	char name[16], rest[80] = "";
	int leader = 0;

	require(line);
	sscanf(strchr(line, ':'), ": %15[a-z]%79[^\n]", name, rest);
	while (strcmp(comparison->contenders[leader].name, name))
		require(++leader < comparison->count);
	for (int i = 0; i < comparison->count; i++) {
		bool is_close = strstr(rest, comparison->contenders[i].name);

		require(higher ? rows[leader].figure >= rows[i].figure :
				 rows[leader].figure <= rows[i].figure);
		if (i && !leader)
			require(is_close == !!strcmp(rows[i].word, "worse"));
		if (!i && leader)
			require(is_close ==
				!!strcmp(rows[leader].word, "better"));
	}
}

/* The sentence names a difference if, and only if, the table calls it one. */
static void check_mention(const char *sentence, int metric,
			  const struct row *row)
{
	bool differs =
		!strcmp(row->word, "better") || !strcmp(row->word, "worse");
	const char *more = metric == METRIC_SCORE ? "higher" : "more";
	const char *less = metric == METRIC_SCORE ? "lower" : "less";
	char phrase[64];

	snprintf(phrase, sizeof(phrase), " %ld%% %s %s", labs(row->ratio - 100),
		 row->ratio > 100 ? more : less, titles[metric]);
	require(differs == !!strstr(sentence, phrase));
}

static void check_table(void)
{
	const char *sentence = strstr(strstr(table, "\nVerified"), "\n\n");
	bool has_score = line_starting("metric", "  ");
	char opening[32] = "is the same";
	bool is_chief = true, is_decided = false;

	for (int metric = 0; metric < METRIC_COUNT; metric++) {
		struct row rows[CONTENDERS_MAX] = { 0 };

		if (!read_rows(metric, rows))
			continue;
		for (int i = 1; i < comparison->count; i++)
			check_row(metric, &rows[i], rows->figure);
		if (metric == METRIC_FAULTS ||
		    (metric == METRIC_WALL && has_score))
			continue;
		if (comparison->count > 2 && (is_chief || metric == METRIC_RSS))
			check_leader(metric, rows);
		is_chief = false;
		check_mention(sentence, metric, &rows[1]);
		if (!is_decided && strcmp(rows[1].word, "same")) {
			snprintf(opening, sizeof(opening), "is %s",
				 rows[1].word);
			is_decided = true;
		}
	}
	require(!is_chief && strstr(sentence, opening));
}

static uint64_t seed;

static void test_agreement(void)
{
	for (seed = 1; seed <= SEEDS; seed++) {
		print_table(seed);
		check_table();
	}
	for (int i = 0; i < 4; i++)
		require(words_seen[i] > SEEDS / 2);
}

int main(void)
{
	tap_run("the table never contradicts itself", test_agreement);
	if (tap.failures)
		fprintf(stderr, "seed %d:\n%s", (int)seed, table);
	free(table);
	return tap_done();
}
