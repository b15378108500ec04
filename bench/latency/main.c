// SPDX-License-Identifier: MIT
/*
 * One run of one pattern, on whichever malloc is preloaded, with memory locked
 * unless HEAP_MIB is 0. FILE carries the times from run to run, and the report
 * covers all so far.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "latency.h"

static const struct pattern {
	const char *name;
	long (*run)(uint32_t scale);
	void (*combine)(const char *path);
} patterns[] = {
	{ "timer", pattern_timer, samples_keep_lower },
	{ "steady", pattern_steady, samples_keep_lower },
	{ "burst", pattern_burst, samples_keep_lower },
	{ "holes", pattern_holes, samples_keep_lower },
	/* Threads make these sequences unrepeatable: plain percentiles. */
	{ "loop", pattern_loop, samples_append },
	{ "messages", pattern_messages, samples_append },
	{ NULL, NULL, NULL },
};

/* ld.so carries on with glibc if it cannot load a preload. */
static void require_preload(void)
{
	const char *wanted = getenv("LD_PRELOAD");
	Dl_info found;

	if (!wanted || !*wanted)
		wanted = "libc.so";
	if (!dladdr(dlsym(RTLD_DEFAULT, "malloc"), &found) ||
	    !strstr(found.dli_fname, wanted))
		errx(EXIT_FAILURE, "malloc does not come from %s", wanted);
}

/* To lock an allocator's reservation of 256 GiB would exhaust the machine. */
static bool address_space_fits(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages;

	if (!file || fscanf(file, "%ld", &pages) != 1 || fclose(file))
		err(EXIT_FAILURE, "/proc/self/statm");
	return pages < sysconf(_SC_PHYS_PAGES) / 2;
}

/* The usual recipe: lock memory, then grow the heap and free it again. */
static void lock_and_grow(size_t bytes)
{
	size_t count = bytes / (64 * KIB);
	void **blocks = scratch_new(count * sizeof(*blocks));

	if (mlockall(MCL_CURRENT | MCL_FUTURE |
		     (address_space_fits() ? 0 : MCL_ONFAULT)))
		err(EXIT_FAILURE,
		    "mlockall needs root or `ulimit -l unlimited`");
	for (size_t i = 0; i < count; i++)
		blocks[i] = block_new(64 * KIB);
	while (count--)
		block_drop(blocks[count]);
}

static uint32_t number(const char *text, unsigned long most)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (*end || value < 1 || value > most)
		errx(2, "'%s' is not a number from 1 to %lu", text, most);
	return value;
}

int main(int argc, char **argv)
{
	const struct pattern *pattern = patterns;
	uint32_t scale;
	long faults;

	while (argc == 5 && pattern->name && strcmp(pattern->name, argv[1]))
		pattern++;
	if (argc != 5 || !pattern->name)
		errx(2,
		     "arguments: timer|steady|burst|holes|loop|messages SCALE HEAP_MIB FILE");
	scale = number(argv[2], 100);

	require_preload();
	if (strcmp(argv[3], "0") != 0)
		lock_and_grow(number(argv[3], SIZE_MAX / MIB) * MIB);
	faults = pattern->run(scale);
	pattern->combine(argv[4]);
	samples_report(faults);
	return EXIT_SUCCESS;
}
