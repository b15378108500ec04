// SPDX-License-Identifier: MIT
/* The calls that real traces seldom hold, each timed with its frees. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "pool.h"

#define CALLS 400000
#define CALLS_TO_TIME 8000000

double time_script(const struct contenders *contenders,
		   const struct script *script, double *times)
{
	struct trial *trials = xcalloc(contenders->count, sizeof(*trials));
	struct stage stage;
	double loop;

	stage_init(&stage, script);
	trials_prepare(trials, &stage, contenders);
	trials_run(trials, contenders->count,
		   rounds_for(script, CALLS_TO_TIME));
	if (!trials->served)
		errx(EXIT_FAILURE, "libtlsf failed a replay");
	for (size_t i = 0; i < contenders->count; i++)
		times[i] = trials[i].served ? trials[i].net.median : 0;
	loop = trials->loop;
	stage_release(&stage);
	free(trials);
	return loop;
}

static void measure(const struct contenders *contenders, const char *name,
		    enum record_kind kind)
{
	const struct recipe recipe = { name, 1024, 16, 4, 10, kind };
	double *times = xcalloc(contenders->count, sizeof(*times));
	struct script script = { 0 };

	script_churn(&script, &recipe, CALLS);
	time_script(contenders, &script, times);
	/* It has no such call, and what stands in for it is a malloc. */
	for (size_t i = 0; i < contenders->count; i++)
		if (kind == RECORD_MEMALIGN &&
		    contenders->all[i].interface == INTERFACE_MASMANO)
			times[i] = 0;
	table_figures(contenders, name, times, 2);
	table_ratio(lead_of(contenders, times));
	putchar('\n');
	free(script.calls);
	free(times);
}

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

void bench_calls(const struct contenders *contenders)
{
	pthread_t sleeper;

	table_heading(contenders, "16 B-1 KiB, ns per call", "   lead");
	measure(contenders, "malloc", RECORD_MALLOC);
	measure(contenders, "calloc", RECORD_CALLOC);
	measure(contenders, "realloc", RECORD_REALLOC);
	measure(contenders, "memalign 32 B-4 KiB", RECORD_MEMALIGN);
	measure(contenders, "locked, one thread", RECORD_DEFAULT_MALLOC);
	/* From here on, neither glibc nor we can leave out the atomics. */
	errno = pthread_create(&sleeper, NULL, sleep_on, NULL);
	if (errno)
		err(EXIT_FAILURE, "cannot start a thread");
	measure(contenders, "locked, second thread", RECORD_DEFAULT_MALLOC);
}
