// SPDX-License-Identifier: MIT
/* The times of one run, and how they combine with those of earlier runs. */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "latency.h"

struct sample {
	uint32_t ns;
	int32_t bytes; /* Allocated or, if negative, freed. */
};

static struct sample *samples;
static size_t count, capacity;
static long faults_before;

/* Our own tables stay out of the heap that is being measured. */
void *scratch_new(size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	return must(memory == MAP_FAILED ? NULL : memory);
}

void samples_reserve(size_t most)
{
	samples = scratch_new(most * sizeof(*samples));
	capacity = most;
}

/* Page faults of this thread since samples_restart(). */
long samples_faults(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_minflt + usage.ru_majflt - faults_before;
}

/* Ends a warm-up. */
void samples_restart(void)
{
	count = 0;
	faults_before += samples_faults();
}

void samples_add(uint64_t ns, long bytes)
{
	if (count == capacity)
		errx(EXIT_FAILURE, "more samples than were reserved");
	samples[count].ns = ns < UINT32_MAX ? ns : UINT32_MAX;
	samples[count++].bytes = bytes;
}

static FILE *open_or_create(const char *path)
{
	FILE *file = fopen(path, "a+");

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	return file;
}

static void save(FILE *file, const char *path)
{
	if (!freopen(path, "w", file) ||
	    fwrite(samples, sizeof(*samples), count, file) != count ||
	    fclose(file))
		err(EXIT_FAILURE, "%s", path);
}

/* An interrupt seldom hits the same call in every run; a slow path does. */
void samples_keep_lower(const char *path)
{
	FILE *file = open_or_create(path);
	struct sample earlier;

	for (size_t i = 0; fread(&earlier, sizeof(earlier), 1, file); i++) {
		if (i == count || earlier.bytes != samples[i].bytes)
			errx(EXIT_FAILURE, "%s is of another sequence", path);
		if (earlier.ns < samples[i].ns)
			samples[i] = earlier;
	}
	save(file, path);
}

void samples_append(const char *path)
{
	FILE *file = open_or_create(path);
	struct sample earlier;

	while (fread(&earlier, sizeof(earlier), 1, file))
		samples_add(earlier.ns, earlier.bytes);
	save(file, path);
}

static int by_time(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return (a->ns > b->ns) - (a->ns < b->ns);
}

/* Prints: samples, median, 99%, 99.9%, 99.99%, maximum, faults, worst call. */
void samples_report(long faults)
{
	struct sample worst;

	qsort(samples, count, sizeof(*samples), by_time);
	worst = samples[count - 1];
	printf("%zu %u %u %u %u %u %ld", count, samples[count / 2].ns,
	       samples[count - 1 - count / 100].ns,
	       samples[count - 1 - count / 1000].ns,
	       samples[count - 1 - count / 10000].ns, worst.ns, faults);
	if (worst.bytes)
		printf(" %s(%d)", worst.bytes < 0 ? "free" : "malloc",
		       abs(worst.bytes));
	putchar('\n');
}
