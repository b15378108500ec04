// SPDX-License-Identifier: MIT
/* `tlsf-trace leaks`: the blocks live at the end, and the refused requests. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../common/alloc.h"
#include "../common/text.h"
#include "callers.h"

#define MOST_HOLDERS 20
#define HOLDER_INDENT 26

/* A caller in a task, and the blocks that it has. */
struct holder {
	struct caller caller;
	uint64_t task;
	uint64_t bytes;
	uint64_t blocks;
	uint64_t doubtful; /* Blocks whose free may have been lost. */
};

static struct holder holder_of(const struct pools *pools,
			       const struct tenant *block)
{
	return (struct holder){ caller_of(pools, block->origin),
				block->origin.task, block->size, 1,
				block->lost_before < pools->lost_records };
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_origin(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	return compare(a->caller.address, b->caller.address) ?:
		       compare(a->task, b->task)	     ?:
		       compare(a->caller.module ? a->caller.module->modified :
						  0,
			       b->caller.module ? b->caller.module->modified :
						  0);
}

static int largest_first(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;

	return compare(b->bytes, a->bytes) ?: by_origin(a, b);
}

/* Fills @holders, which has room for every live block. Returns how many. */
static size_t gather(const struct pools *pools, const struct pool *pool,
		     struct holder *holders)
{
	size_t blocks = 0, count = 0;

	for (size_t i = 0; i < pool->script.slots; i++)
		if (pool->ledger.tenants[i].address)
			holders[blocks++] =
				holder_of(pools, &pool->ledger.tenants[i]);
	qsort(holders, blocks, sizeof(*holders), by_origin);
	for (size_t i = 0; i < blocks; i++) {
		if (!count || by_origin(&holders[count - 1], &holders[i])) {
			holders[count++] = holders[i];
			continue;
		}
		holders[count - 1].bytes += holders[i].bytes;
		holders[count - 1].blocks++;
		holders[count - 1].doubtful += holders[i].doubtful;
	}
	qsort(holders, count, sizeof(*holders), largest_first);
	return count;
}

static void look_up(struct report *report, struct holder *holders, size_t count)
{
	struct caller **callers = xcalloc(count + 1, sizeof(struct caller *));

	for (size_t i = 0; i < count; i++)
		callers[i] = &holders[i].caller;
	callers_look_up(report, callers, count);
	free(callers);
}

/* Ends the line or the object, and is done with @holder. */
static void print_origin(const struct report *report, struct holder *holder)
{
	const char *name = pools_task_name(&report->pools, holder->task);
	bool is_thread = holder->task && !trace_is_capture(&report->trace);
	char *printable = text_printable(name ? name : "");

	if (report->analysis->json) {
		json_text("task", name);
		if (is_thread)
			json_number("tid", holder->task);
		caller_print_json(&holder->caller);
	} else {
		if (is_thread)
			printf("[%s %" PRIu64 "] ", printable, holder->task);
		else if (name)
			printf("[%s] ", printable);
		caller_print_text(&holder->caller, HOLDER_INDENT);
		putchar('\n');
	}
	list_clear(&holder->caller.frames);
	free(printable);
}

static void print_holder(const struct report *report, struct holder *holder)
{
	if (report->analysis->json) {
		json_open(NULL, '{');
		json_number("bytes", holder->bytes);
		json_number("blocks", holder->blocks);
		json_number("doubtful_blocks", holder->doubtful);
		print_origin(report, holder);
		json_close('}');
		return;
	}
	printf("  %12" PRIu64 " %7" PRIu64 "  ", holder->bytes, holder->blocks);
	print_origin(report, holder);
	if (holder->doubtful)
		printf("%*s%" PRIu64
		       " of these may have been freed in records that were lost\n",
		       HOLDER_INDENT, "", holder->doubtful);
}

static void print_live(struct report *report, const struct pool *pool)
{
	const struct ledger *ledger = &pool->ledger;
	struct holder *holders = xcalloc(ledger->blocks + 1, sizeof(*holders));
	size_t count = gather(&report->pools, pool, holders);
	bool json = report->analysis->json;
	size_t shown = json || report->analysis->all ? count :
						       MIN(count, MOST_HOLDERS);

	look_up(report, holders, shown);
	if (json) {
		json_number("live_bytes", ledger->bytes);
		json_number("live_blocks", ledger->blocks);
		json_open("live", '[');
	} else if (count) {
		printf("  live at the end: %" PRIu64 " bytes in %" PRIu32
		       " block%s\n  %12s %7s  [task] caller\n",
		       ledger->bytes, ledger->blocks, plural(ledger->blocks),
		       "bytes", "blocks");
	} else {
		puts("  no block is live at the end");
	}
	for (size_t i = 0; i < shown; i++)
		print_holder(report, &holders[i]);
	if (json)
		json_close(']');
	if (shown < count)
		printf("  and %zu more, with fewer bytes: see --all\n",
		       count - shown);
	free(holders);
}

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_NO_MEMORY,
	CAUSE_SPLIT,
	CAUSE_ALIGNMENT,
	CAUSE_OTHER
};

static const struct {
	const char *key;
	const char *words;
} causes[] = {
	[CAUSE_UNKNOWN] = { "unknown",
			    "the trace does not have the pool's figures" },
	[CAUSE_NO_MEMORY] = { "no memory", "no memory" },
	[CAUSE_SPLIT] = { "fragmentation", "the free space is split" },
	[CAUSE_ALIGNMENT] = { "alignment",
			      "no free block has room to align it" },
	[CAUSE_OTHER] = { "other",
			  "it lacked a few bytes of overhead, or a block was freed just after" },
};

static enum cause cause_of(const struct refusal *refusal)
{
	if (!refusal->has_figures)
		return CAUSE_UNKNOWN;
	if (refusal->largest >= refusal->size)
		return refusal->shift ? CAUSE_ALIGNMENT : CAUSE_OTHER;
	return refusal->is_split ? CAUSE_SPLIT : CAUSE_NO_MEMORY;
}

/* @holders are the one who asked, and then @kept of the splitters. */
static void print_refusal_text(const struct report *report,
			       const struct refusal *refusal,
			       struct holder *holders, size_t kept)
{
	printf("  refused: %" PRIu64 " bytes", refusal->size);
	if (refusal->shift)
		printf(" aligned to %" PRIu64, UINT64_C(1) << refusal->shift);
	printf(" after call %zu", refusal->after_calls);
	if (refusal->times > 1)
		printf(", and %" PRIu64 " later request%s", refusal->times - 1,
		       plural(refusal->times - 1));
	fputs("\n    from ", stdout);
	print_origin(report, holders);
	printf("    %s", causes[cause_of(refusal)].words);
	if (refusal->has_figures)
		printf(": %" PRIu64
		       " bytes were free, and the largest block had %" PRIu64,
		       refusal->free, refusal->largest);
	putchar('\n');
	if (kept)
		printf("    it would fit where %zu block%s stood:\n",
		       refusal->splitter_count,
		       plural(refusal->splitter_count));
	for (size_t i = 0; i < kept; i++) {
		printf("      %" PRIu64 " bytes at %#" PRIx64 "  ",
		       refusal->splitters[i].size,
		       refusal->splitters[i].address);
		print_origin(report, &holders[i + 1]);
	}
	if (kept < refusal->splitter_count)
		printf("      and %zu more\n", refusal->splitter_count - kept);
}

static void print_refusal_json(const struct report *report,
			       const struct refusal *refusal,
			       struct holder *holders, size_t kept)
{
	json_open(NULL, '{');
	json_number("bytes", refusal->size);
	json_number("align", UINT64_C(1) << refusal->shift);
	json_number("after_calls", refusal->after_calls);
	json_number("times", refusal->times);
	print_origin(report, holders);
	json_text("cause", causes[cause_of(refusal)].key);
	if (refusal->has_figures) {
		json_number("free", refusal->free);
		json_number("largest", refusal->largest);
	}
	json_number("splitter_count", refusal->splitter_count);
	json_open("splitters", '[');
	for (size_t i = 0; i < kept; i++) {
		json_open(NULL, '{');
		json_number("bytes", refusal->splitters[i].size);
		json_address("address", refusal->splitters[i].address);
		print_origin(report, &holders[i + 1]);
		json_close('}');
	}
	json_close(']');
	json_close('}');
}

static void print_refusal(struct report *report, const struct refusal *refusal)
{
	size_t kept = MIN(refusal->splitter_count, SPLITTERS_KEPT);
	struct tenant request = { .origin = refusal->origin };
	struct holder holders[1 + SPLITTERS_KEPT];

	holders[0] = holder_of(&report->pools, &request);
	for (size_t i = 0; i < kept; i++)
		holders[i + 1] =
			holder_of(&report->pools, &refusal->splitters[i]);
	look_up(report, holders, 1 + kept);
	(report->analysis->json ? print_refusal_json : print_refusal_text)(
		report, refusal, holders, kept);
}

static void print_leaks(struct report *report, const struct pool *pool)
{
	uint64_t unexplained = pool->refused;

	print_live(report, pool);
	if (report->analysis->json)
		json_open("refusals", '[');
	for (size_t i = 0; i < pool->refusal_count; i++) {
		print_refusal(report, &pool->refusals[i]);
		unexplained -= pool->refusals[i].times;
	}
	if (report->analysis->json)
		json_close(']');
	else if (unexplained)
		printf("  refused to other callers: %" PRIu64 "\n",
		       unexplained);
}

int command_leaks(const struct analysis *analysis)
{
	struct report report;

	report_open(&report, analysis);
	if (analysis->image && !trace_is_capture(&report.trace))
		errx(EXIT_USAGE,
		     "--elf is for a firmware's capture; %s names its own files",
		     analysis->path);
	if (analysis->image)
		callers_check_image(&report);
	if (report.trace.version == 1)
		warning_add(
			&report.warnings,
			"a trace of version 1 has no callers or tasks: record again to see them");
	report_pools(&report, print_leaks);
	return report_close(&report, NULL);
}
