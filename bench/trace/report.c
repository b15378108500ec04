// SPDX-License-Identifier: MIT
/* Chooses the processes and pools to report on, and introduces each. */
#include "report.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "../common/text.h"
#include "target.h"

/* A shell script forks thousands of times, each with all the shell's past. */
#define MOST_PROCESSES 10

char *pool_name(const struct pool *pool)
{
	if (pool->address == POOL_MALLOC)
		return xasprintf("malloc");
	if (pool->address == POOL_BUILT_IN)
		return xasprintf("built-in");
	return xasprintf("%#" PRIx64, pool->address);
}

uint64_t pool_made_with(const struct report *report, const struct pool *pool)
{
	unsigned int bits = trace_source(&report->trace).bits;

	if (!pool->script.control || !pool->first_area)
		return pool->made_with;
	return pool->made_with + pool->first_area_size +
	       (pool->made_with == conte_control(bits) ? conte_label(bits) : 0);
}

static struct list cautions_for(const struct report *report,
				const struct pool *pool)
{
	struct sharing sharing = trace_sharing(&report->trace, pool->address);
	struct list cautions = { 0 };

	if (pool->unseen)
		list_add(&cautions, xasprintf("its calls were not recorded: %s",
					      UNSEEN_POOL_ADVICE));
	if (sharing.is_shared && !sharing.maker)
		list_add(
			&cautions,
			xasprintf(
				"several processes made a pool at this address, in shared memory: only this one's calls count"));
	if (report->pools.lost_records)
		list_add(&cautions,
			 xasprintf("records missing from the capture: %" PRIu64,
				   report->pools.lost_records));
	if (pool->refused)
		list_add(
			&cautions,
			xasprintf(
				"requests refused while recording are left out: %" PRIu64
				", of up to %" PRIu64 " bytes",
				pool->refused, pool->largest_refused));
	if (pool->strays)
		list_add(
			&cautions,
			xasprintf(
				"blocks freed or resized that were not seen allocated: %" PRIu64,
				pool->strays));
	if (pool->unseen_frees)
		list_add(
			&cautions,
			xasprintf(
				"blocks not seen freed, which count until their address was used again: %" PRIu64,
				pool->unseen_frees));
	return cautions;
}

static void print_heading(const struct report *report, const struct pool *pool,
			  const struct list *cautions)
{
	const struct process *process = report->process;
	size_t number = process - report->trace.processes + 1;

	printf("Process %zu, %s", number, process->name);
	if (!trace_is_capture(&report->trace)) {
		printf(" (pid %" PRIu64, process->pid);
		if (process->parent)
			printf(", forked from process %zu", process->parent);
		putchar(')');
	}
	if (pool->address == POOL_MALLOC)
		puts(": malloc");
	else if (pool->address == POOL_BUILT_IN)
		puts(": the built-in default pool");
	else
		printf(": pool %#" PRIx64 "\n", pool->address);

	printf("  %zu call%s", pool->calls, plural(pool->calls));
	if (pool->inherited_calls)
		printf(", %zu of them before the fork", pool->inherited_calls);
	if (pool->made_with)
		printf("; made with %" PRIu64 " bytes",
		       pool_made_with(report, pool));
	if (pool->times_made > 1)
		printf("; made %" PRIu64 " times", pool->times_made);
	if (pool->traits & TRAIT_CHECKED)
		fputs("; checked", stdout);
	if (pool->has_ended)
		fputs("; gone by the end", stdout);
	putchar('\n');
	for (size_t i = 0; i < cautions->count; i++)
		printf("  caution: %s\n", cautions->items[i]);
}

static void open_object(const struct report *report, const struct pool *pool,
			const struct list *cautions)
{
	char *name = pool_name(pool);

	json_open(NULL, '{');
	json_number("process", report->process - report->trace.processes + 1);
	json_text("program", report->process->name);
	json_number("pid", report->process->pid);
	json_number("parent", report->process->parent);
	json_text("pool", name);
	json_number("calls", pool->calls);
	json_number("made_with", pool_made_with(report, pool));
	json_flag("checked", pool->traits & TRAIT_CHECKED);
	json_number("refused", pool->refused);
	json_texts("cautions", cautions);
	free(name);
}

void report_failure(struct report *report, const char *who, const char *why)
{
	char *words = xasprintf("%s %s", who, why);

	if (report->analysis->json)
		json_text("error", words);
	else
		printf("  %s\n", words);
	report->failed = true;
	free(words);
}

static void report_pool(struct report *report, const struct pool *pool,
			void (*print)(struct report *, const struct pool *))
{
	struct list cautions = cautions_for(report, pool);

	if (report->analysis->json)
		open_object(report, pool, &cautions);
	else
		print_heading(report, pool, &cautions);
	list_clear(&cautions);
	fflush(stdout);
	if (pool->unseen)
		report_failure(report, "the trace",
			       "has no answer for this pool");
	else
		print(report, pool);
	if (report->analysis->json)
		json_close('}');
	else
		putchar('\n');
}

static bool pool_is_named(const char *choice, const struct pool *pool)
{
	char *end;

	if (!pool->used || !choice)
		return pool->used;
	if (!strcmp(choice, "malloc"))
		return pool->address == POOL_MALLOC;
	if (!strcmp(choice, "built-in"))
		return pool->address == POOL_BUILT_IN;
	return strtoull(choice, &end, 16) == pool->address && !*end && *choice;
}

/* A shared pool is reported once, for the process that made it. */
static bool pool_is_chosen(struct report *report, const struct pool *pool,
			   size_t process)
{
	size_t maker = trace_sharing(&report->trace, pool->address).maker;

	if (!pool_is_named(report->analysis->pool, pool))
		return false;
	if (maker && maker != process)
		warning_once(
			&report->warnings,
			xasprintf(
				"pool %#" PRIx64
				" is shared: all calls on it count for process %zu, which made it",
				pool->address, maker));
	return !maker || maker == process;
}

/* A program's own pools come before its malloc, however busy that is. */
static bool is_busier(const struct pool *pool, const struct pool *other)
{
	if ((pool->address == POOL_MALLOC) != (other->address == POOL_MALLOC))
		return other->address == POOL_MALLOC;
	return pool->script.count > other->script.count;
}

/* Returns how many pools were chosen. @earlier have been reported already. */
static size_t report_process(struct report *report, size_t number,
			     void (*print)(struct report *,
					   const struct pool *),
			     size_t earlier)
{
	const struct pool *busiest = NULL;
	size_t chosen = 0;

	report->process = &report->trace.processes[number - 1];
	load_pools(&report->trace, report->process, &report->pools);
	for (size_t i = 0; i < report->pools.count; i++) {
		const struct pool *pool = &report->pools.pool[i];

		if (!pool_is_chosen(report, pool, number))
			continue;
		if (!chosen++ && !earlier && report->analysis->json) {
			json_open(NULL, '{');
			json_open("pools", '[');
		}
		if (!report->busiest_only)
			report_pool(report, pool, print);
		else if (!busiest || is_busier(pool, busiest))
			busiest = pool;
	}
	if (busiest)
		report_pool(report, busiest, print);
	if (busiest && chosen > 1)
		warning_add(
			&report->warnings,
			"that is one of the process's %zu pools: see --pool",
			chosen);
	pools_release(&report->pools);
	return chosen;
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

/* A shared pool's maker may do little itself, but has the others' calls. */
static uint64_t weight_of(const struct process *process)
{
	return process->shares_a_pool ? UINT64_MAX : process->records;
}

static int busiest_first(const void *left, const void *right, void *processes)
{
	const struct process *all = processes;
	uint64_t a = weight_of(&all[*(const size_t *)left - 1]);
	uint64_t b = weight_of(&all[*(const size_t *)right - 1]);

	return a == b ? by_number(left, right) : (a < b) - (a > b);
}

static _Noreturn void fail_for_no_calls(const struct analysis *analysis)
{
	if (analysis->pool)
		errx(EXIT_FAILURE, "%s holds no calls on a pool '%s'",
		     analysis->path, analysis->pool);
	if (analysis->process)
		errx(EXIT_FAILURE, "%s holds no calls by a process '%s'",
		     analysis->path, analysis->process);
	errx(EXIT_FAILURE, "%s holds no calls", analysis->path);
}

void report_pools(struct report *report,
		  void (*print)(struct report *report, const struct pool *pool))
{
	const struct analysis *analysis = report->analysis;
	const struct trace *trace = &report->trace;
	size_t *numbers = xcalloc(trace->process_count + 1, sizeof(*numbers));
	size_t chosen = 0, shown, pools = 0;

	for (size_t number = 1; number <= trace->process_count; number++)
		if (is_chosen(analysis->process, trace, number))
			numbers[chosen++] = number;
	shown = analysis->all || chosen < MOST_PROCESSES ? chosen :
							   MOST_PROCESSES;
	qsort_r(numbers, chosen, sizeof(*numbers), busiest_first,
		trace->processes);
	if (!report->busiest_only)
		qsort(numbers, shown, sizeof(*numbers), by_number);
	for (size_t i = 0; i < shown && !(report->busiest_only && pools); i++)
		pools += report_process(report, numbers[i], print, pools);
	free(numbers);
	if (!pools)
		fail_for_no_calls(analysis);
	if (report->busiest_only && chosen > 1)
		warning_add(&report->warnings,
			    "that is one of %zu processes: see --process",
			    chosen);
	else if (shown < chosen)
		warning_add(
			&report->warnings,
			"these are the %zu busiest of %zu processes: see --process and --all",
			shown, chosen);
}

void report_open(struct report *report, const struct analysis *analysis)
{
	*report = (struct report){ .analysis = analysis };
	load_trace(&report->trace, analysis->path);
	warn_of_gaps(&report->warnings, &report->trace.gaps);
}

/* The options come first, then the capture, then this machine. */
static struct target target_for(const struct report *report)
{
	struct target target = report->analysis->target;
	struct target known = trace_source(&report->trace);

	if (!target.bits)
		target.bits = known.bits;
	if (!target.align && target.bits != known.bits && target.bits == 32)
		errx(EXIT_USAGE,
		     "--bits 32 needs --align too: 8 for Cortex-M, 16 for RV32, or your TLSF_ALIGN");
	if (!target.align)
		target.align = target.bits == known.bits ? known.align :
							   this_machine().align;
	return target;
}

void report_load_contenders(struct report *report, bool for_target)
{
	const struct target here = this_machine();
	const struct analysis *analysis = report->analysis;
	struct target target = for_target ? target_for(report) : here;

	/* The trace says which pools are checked. */
	unsetenv("TLSF_CHECK");
	contenders_load(&report->contenders, analysis->peers,
			analysis->peer_count);
	report->target = target;
	if (target.bits == 32 && for_target &&
	    (analysis->target.bits || analysis->target.align ||
	     trace_is_capture(&report->trace))) {
		if (analysis->peer_count)
			errx(EXIT_USAGE,
			     "shared objects cannot be sized for a 32-bit target");
		report->contenders.all[0] = target_contender(target.align);
	} else if (target.bits != here.bits || target.align != here.align) {
		errx(EXIT_FAILURE,
		     "cannot answer for %u-bit words with an alignment of %u: this machine's library has %u-bit words and %u",
		     target.bits, target.align, here.bits, here.align);
	}
}

int report_close(struct report *report, const char *footnote)
{
	if (report->analysis->json) {
		json_close(']');
		if (report->target.bits) {
			json_number("bits", report->target.bits);
			json_number("align", report->target.align);
		}
		json_texts("warnings", &report->warnings);
		json_close('}');
	} else if (footnote) {
		puts(footnote);
	}
	if (report->contenders.all)
		free(report->contenders.all->program);
	free(report->contenders.all);
	list_clear(&report->warnings);
	unload_trace(&report->trace);
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILURE, "standard output");
	return report->failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
