// SPDX-License-Identifier: MIT
/* Runs or describes the workload that a seed stands for. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "play.h"
#include "system.h"

static bool parse_seed(const char *text, uint64_t *seed)
{
	char *end;

	errno = 0;
	*seed = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

static uint64_t microseconds(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000 + time.tv_usec;
}

static void print_figure(const char *name, uint64_t value)
{
	printf("%s=%" PRIu64 " ", name, value);
}

/* Everything is measured first, because printing allocates. */
static void run(const struct recipe *recipe)
{
	struct outcome outcome = play(recipe);
	uint64_t peak_rss = status_kib("VmHWM:");
	uint64_t address_space = status_kib("VmPeak:");
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	print_figure("seed", recipe->seed);
	print_figure("threads", recipe->threads);
	print_figure("drift", recipe->drift);
	print_figure("calls", outcome.calls);
	print_figure("peak_live", outcome.peak_live);
	print_figure("idle_live", outcome.idle_live);
	print_figure("peak_rss", peak_rss << 10);
	print_figure("idle_rss", outcome.idle_rss_kib << 10);
	print_figure("address_space", address_space << 10);
	print_figure("faults", usage.ru_minflt);
	print_figure("cpu_us", microseconds(usage.ru_utime) +
				       microseconds(usage.ru_stime));
	printf("checksum=%016" PRIx64 " malloc=%s\n", outcome.checksum,
	       malloc_origin());
}

int main(int argc, char **argv)
{
	bool describe = argc == 3 && !strcmp(argv[1], "--describe");
	/* Static, since threads that read it outlive this function. */
	static struct recipe recipe;
	uint64_t seed;

	if (argc != 2 + describe || !parse_seed(argv[argc - 1], &seed)) {
		fprintf(stderr, "Usage: %s [--describe] SEED\n", argv[0]);
		return 2;
	}
	recipe_pick(&recipe, seed);
	if (describe)
		recipe_describe(&recipe);
	else
		run(&recipe);
	return EXIT_SUCCESS;
}
