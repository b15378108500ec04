// SPDX-License-Identifier: MIT
/* Makes the file for the stopwatch module, and adds up what it wrote there. */
#include "latency.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/alloc.h"
#include "../common/environment.h"
#include "../common/locate.h"
#include "../common/scratch.h"

const char *const call_names[CALL_COUNT] = {
	[CALL_MALLOC] = "malloc",   [CALL_CALLOC] = "calloc",
	[CALL_REALLOC] = "realloc", [CALL_FREE] = "free",
	[CALL_ALIGNED] = "aligned", [CALL_NOTHING] = "probe",
};

const double percentiles[PERCENTILE_COUNT] = { 50, 99, 99.9, 99.99 };

char *latency_attach(struct list *environment)
{
	char *stopwatch = locate_module("bench/compare", "stopwatch.so");
	size_t size = thread_record_offset(THREAD_LIMIT);
	char *zeros = xcalloc(1, size);
	char *path = scratch_file();
	FILE *file = fopen(path, "we");

	/* Written out, as a hole on a full disk is SIGBUS in the command. */
	if (!file || !fwrite(zeros, size, 1, file) || fclose(file))
		err(EXIT_FAILURE, "%s", path);
	environment_preload(environment, stopwatch);
	environment_put(environment, xasprintf(HISTOGRAM_VARIABLE "=%s", path));
	free(zeros);
	free(stopwatch);
	return path;
}

struct histogram *latency_read(const char *path)
{
	struct histogram *sums = xcalloc(CALL_COUNT, sizeof(*sums));
	FILE *file = fopen(path, "re");
	struct histogram part;

	for (int i = 0; i < LANE_COUNT * CALL_COUNT; i++) {
		if (!file || !fread(&part, sizeof(part), 1, file))
			err(EXIT_FAILURE, "%s", path);
		histogram_add(&sums[i % CALL_COUNT], &part);
	}
	fclose(file);
	return sums;
}

void histogram_add(struct histogram *sum, const struct histogram *part)
{
	if (part->max_ns > sum->max_ns)
		sum->max_ns = part->max_ns;
	for (size_t i = 0; i < BUCKET_COUNT; i++)
		sum->buckets[i] += part->buckets[i];
}

uint64_t histogram_calls(const struct histogram *histogram)
{
	uint64_t calls = 0;

	for (size_t i = 0; i < BUCKET_COUNT; i++)
		calls += histogram->buckets[i];
	return calls;
}

uint64_t histogram_percentile_ns(const struct histogram *histogram,
				 double percent)
{
	double wanted = (double)histogram_calls(histogram) * percent / 100;
	uint64_t seen = histogram->buckets[0], last_ns;
	size_t bucket = 0;

	while ((double)seen < wanted && bucket < BUCKET_COUNT - 1)
		seen += histogram->buckets[++bucket];
	last_ns = bucket_first_ns(bucket + 1) - 1;
	return last_ns < histogram->max_ns ? last_ns : histogram->max_ns;
}
