// SPDX-License-Identifier: MIT
/* `tlsf-trace size` and `tlsf-trace replay`: a paragraph for each pool. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "commands.h"
#include "load.h"
#include "sizing.h"
#include "timing.h"

/* Fewer calls take about as long as reading the clock does. */
#define FEWEST_TIMED_CALLS 100
#define CALLS_TO_TIME 20000000
/* A shell script forks thousands of times, each with all the shell's past. */
#define MOST_PROCESSES 10

struct report {
	const struct analysis *analysis;
	struct contenders contenders;
	/* Returns false if our pool could not serve the script. */
	bool (*print)(const struct report *report, struct stage *stage);
	const char *method;
	size_t pools;
	bool failed;
};

static void print_share(const char *label, uint64_t bytes, size_t whole)
{
	printf("  %-14s %12" PRIu64 " bytes  %5.1f%%", label, bytes,
	       100.0 * (double)bytes / (double)whole);
}

static bool print_own_size(const struct contender *ours, struct stage *stage,
			   size_t smallest)
{
	const struct script *script = stage->script;
	size_t size = size_steady(stage, ours, smallest), occupied;

	if (!size || !replay(stage, ours, size)) {
		printf("  %s %s\n", ours->name, size_obstacle(ours));
		return false;
	}
	occupied = stage->peak_occupied;
	printf("  %-14s %12zu bytes, aligned to %zu\n", "pool size", size,
	       stage_alignment(script));
	print_share("peak live", script->peak_bytes, size);
	printf("  in %" PRIu32 " block%s\n", script->peak_blocks,
	       script->peak_blocks == 1 ? "" : "s");
	print_share("overhead", occupied - script->peak_bytes, size);
	puts("  headers, rounding, control block");
	print_share("fragmentation", size - occupied, size);
	puts("  free at the peak, yet needed");
	if (smallest < size)
		printf("  %zu bytes also serve, but some larger sizes do not\n",
		       smallest);
	return true;
}

static bool print_sizes(const struct report *report, struct stage *stage)
{
	const struct contenders *contenders = &report->contenders;
	size_t ours = size_smallest(stage, contenders->all);

	if (!print_own_size(contenders->all, stage, ours))
		return false;
	if (contenders->count > 1)
		puts("  smallest pool found:");
	for (size_t i = 0; contenders->count > 1 && i < contenders->count;
	     i++) {
		const struct contender *contender = &contenders->all[i];
		size_t size = i ? size_smallest(stage, contender) : ours;

		printf("    %-*s ", contenders->name_width, contender->name);
		if (size)
			printf("%12zu bytes  %.3f x libtlsf\n", size,
			       (double)size / (double)ours);
		else
			puts(size_obstacle(contender));
	}
	return true;
}

static void print_time(const struct trial *trial, const struct trial *ours)
{
	printf("%7.2f ns per call (%.2f to %.2f)", trial->net.median,
	       trial->net.low, trial->net.high);
	if (trial != ours && ours->served && ours->net.median > 0)
		printf("  %.2f x libtlsf",
		       trial->net.median / ours->net.median);
	if (trial->pool_size != ours->pool_size)
		printf("  in %zu bytes", trial->pool_size);
	putchar('\n');
}

static bool print_times(const struct report *report, struct stage *stage)
{
	const struct contenders *contenders = &report->contenders;
	unsigned int rounds = report->analysis->runs;
	struct trial *trials;
	bool served;

	if (stage->script->count < FEWEST_TIMED_CALLS) {
		puts("  too few calls to time");
		return true;
	}
	if (!rounds)
		rounds = rounds_for(stage->script, CALLS_TO_TIME);
	trials = xcalloc(contenders->count, sizeof(*trials));
	trials_prepare(trials, stage, contenders);
	trials_run(trials, contenders->count, rounds);
	for (size_t i = 0; i < contenders->count; i++) {
		const struct contender *contender = &contenders->all[i];

		printf("  %-*s ", contenders->name_width, contender->name);
		if (trials[i].served)
			print_time(&trials[i], trials);
		else
			puts(size_obstacle(contender));
	}
	served = trials->served;
	if (served)
		printf("  %u replays each in a pool of %zu bytes; loop %.2f ns per call\n",
		       rounds, trials->pool_size, trials->loop);
	free(trials);
	return served;
}

static void print_heading(size_t number, const struct process *process,
			  const struct pool *pool)
{
	printf("Process %zu, %s (pid %" PRIu64, number, process->name,
	       process->pid);
	if (process->parent)
		printf(", forked from process %zu", process->parent);
	if (pool->address == POOL_MALLOC)
		puts("): malloc");
	else if (pool->address == POOL_BUILT_IN)
		puts("): the built-in default pool");
	else
		printf("): pool %#" PRIx64 "\n", pool->address);

	printf("  %zu call%s", pool->script.count,
	       pool->script.count == 1 ? "" : "s");
	if (pool->inherited)
		printf(", %zu of them before the fork", pool->inherited);
	if (pool->made_with)
		printf("; made with %" PRIu64 " bytes", pool->made_with);
	if (pool->times_made > 1)
		printf("; made %" PRIu64 " times", pool->times_made);
	putchar('\n');
}

static void print_cautions(const struct pool *pool)
{
	if (pool->refused)
		printf("  caution: requests refused while recording are left out: %" PRIu64
		       ", of up to %" PRIu64 " bytes\n",
		       pool->refused, pool->largest_refused);
	if (pool->strays)
		printf("  caution: blocks freed or resized that were not seen allocated: %" PRIu64
		       "\n",
		       pool->strays);
}

static void report_process(struct report *report, const struct trace *trace,
			   size_t number)
{
	const struct process *process = &trace->processes[number - 1];
	struct stage stage;
	struct pools pools;

	load_pools(trace, process, &pools);
	for (size_t i = 0; i < pools.count; i++) {
		const struct pool *pool = &pools.pool[i];

		if (!pool->used)
			continue;
		report->pools++;
		print_heading(number, process, pool);
		print_cautions(pool);
		fflush(stdout);
		if (pool->script.slots) {
			stage_init(&stage, &pool->script);
			report->failed |= !report->print(report, &stage);
			stage_release(&stage);
		}
		putchar('\n');
	}
	pools_release(&pools);
}

static bool is_chosen(const char *choice, const struct trace *trace,
		      size_t number)
{
	char *end;

	if (!choice)
		return true;
	if (strtoull(choice, &end, 10) == number && !*end)
		return true;
	return !strncmp(basename(choice), trace->processes[number - 1].name,
			TRACE_NAME_MAX);
}

static int by_number(const void *left, const void *right)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return (a > b) - (a < b);
}

static int busiest_first(const void *left, const void *right, void *processes)
{
	const struct process *all = processes;
	uint64_t a = all[*(const size_t *)left - 1].records;
	uint64_t b = all[*(const size_t *)right - 1].records;

	return a == b ? by_number(left, right) : (a < b) - (a > b);
}

static void report_processes(struct report *report, const struct trace *trace)
{
	size_t *numbers = xcalloc(trace->process_count + 1, sizeof(*numbers));
	size_t chosen = 0, shown;

	for (size_t number = 1; number <= trace->process_count; number++)
		if (is_chosen(report->analysis->process, trace, number))
			numbers[chosen++] = number;
	shown = report->analysis->all || chosen < MOST_PROCESSES ?
			chosen :
			MOST_PROCESSES;
	qsort_r(numbers, chosen, sizeof(*numbers), busiest_first,
		trace->processes);
	qsort(numbers, shown, sizeof(*numbers), by_number);
	for (size_t i = 0; i < shown; i++)
		report_process(report, trace, numbers[i]);
	if (shown < chosen)
		printf("These are the %zu busiest of %zu processes: see --process and --all.\n",
		       shown, chosen);
	free(numbers);
}

static int report_trace(struct report *report)
{
	const struct analysis *analysis = report->analysis;
	struct trace trace;

	load_trace(&trace, analysis->path);
	contenders_load(&report->contenders, analysis->peers,
			analysis->peer_count);
	warn_of_gaps(&trace.gaps);
	report_processes(report, &trace);
	unload_trace(&trace);
	free(report->contenders.all);
	if (!report->pools && analysis->process)
		errx(EXIT_FAILURE, "%s holds no calls by a process '%s'",
		     analysis->path, analysis->process);
	if (!report->pools)
		errx(EXIT_FAILURE, "%s holds no calls", analysis->path);
	puts(report->method);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "standard output");
	return report->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_size(const struct analysis *analysis)
{
	char *method = xasprintf(
		"Each pool size replayed without a failure, as did %d sizes up to %d%% above it.\n"
		"That holds for these calls in this order: leave a margin for other runs.",
		STEADY_CHECKS, STEADY_PERCENT);
	struct report report = { .analysis = analysis,
				 .print = print_sizes,
				 .method = method };
	int status = report_trace(&report);

	free(method);
	return status;
}

int command_replay(const struct analysis *analysis)
{
	struct report report = {
		.analysis = analysis,
		.print = print_times,
		.method =
			"Times are medians, with quartiles, after taking off the loop.",
	};

	return report_trace(&report);
}
