// SPDX-License-Identifier: MIT
/* `tlsf-trace size`: how large each pool must be, and where the bytes go. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/alloc.h"
#include "../common/text.h"
#include "report.h"
#include "sizing.h"

struct answer {
	size_t size;
	size_t align; /* That the buffer needs. */
	size_t smallest;
	uint64_t occupied;
	bool is_checked;
};

static void print_share(const char *label, uint64_t bytes, size_t whole)
{
	printf("  %-14s %12" PRIu64 " bytes  %5.1f%%", label, bytes,
	       100.0 * (double)bytes / (double)whole);
}

static void print_text(const struct answer *answer, const struct script *script)
{
	printf("  %-14s %12zu bytes, ", "pool size", answer->size);
	if (answer->align > 1)
		printf("aligned to %zu\n", answer->align);
	else
		puts("at any address");
	print_share("peak live", script->peak_bytes, answer->size);
	printf("  in %" PRIu32 " block%s\n", script->peak_blocks,
	       plural(script->peak_blocks));
	print_share("overhead", answer->occupied - script->peak_bytes,
		    answer->size);
	printf("  headers, %srounding, control block\n",
	       answer->is_checked ? "guards, " : "");
	print_share("fragmentation", answer->size - answer->occupied,
		    answer->size);
	puts("  free at the peak, yet needed");
	if (answer->smallest < answer->size)
		printf("  %zu bytes also serve, but some larger sizes %sdo not\n",
		       answer->smallest,
		       answer->align > 1 ? "" : "or other addresses ");
}

static void print_json(const struct answer *answer, const struct script *script)
{
	json_number("size", answer->size);
	json_number("buffer_align", answer->align);
	json_number("peak_live", script->peak_bytes);
	json_number("peak_blocks", script->peak_blocks);
	json_number("overhead", answer->occupied - script->peak_bytes);
	json_number("fragmentation", answer->size - answer->occupied);
}

static void print_smallest(const struct report *report,
			   const struct contender *contender, size_t size,
			   size_t ours)
{
	if (report->analysis->json) {
		json_open(NULL, '{');
		json_text("name", contender->name);
		if (size)
			json_number("size", size);
		else
			json_text("error", size_obstacle(contender));
		json_close('}');
		return;
	}
	printf("    %-*s ", report->contenders.name_width, contender->name);
	if (size)
		printf("%12zu bytes  %.3f x libtlsf\n", size,
		       (double)size / (double)ours);
	else
		puts(size_obstacle(contender));
}

static void compare_smallest(const struct report *report, struct stage *stage,
			     size_t ours)
{
	const struct contenders *contenders = &report->contenders;

	if (report->analysis->json)
		json_open("smallest", '[');
	else if (contenders->count > 1)
		puts("  smallest pool found:");
	else
		return;
	for (size_t i = 0; i < contenders->count; i++)
		print_smallest(report, &contenders->all[i],
			       i ? size_smallest(stage, &contenders->all[i]) :
				   ours,
			       ours);
	if (report->analysis->json)
		json_close(']');
}

static void print_size(struct report *report, const struct pool *pool)
{
	const struct contender *ours = report->contenders.all;
	const struct script *script = &pool->script;
	struct answer answer;
	struct stage stage;

	if (!script->slots) {
		report_failure(report, "the pool", "never held a block");
		return;
	}
	stage_init(&stage, script);
	stage.is_checked = pool->traits & TRAIT_CHECKED;
	answer.smallest = size_smallest(&stage, ours);
	answer.size = size_steady(&stage, ours, answer.smallest);
	answer.align = size_suits_any_address(script, ours) ?
			       1 :
			       stage_alignment(script);
	if (answer.size && replay(&stage, ours, answer.size)) {
		answer.is_checked = stage.is_checked;
		answer.occupied = stage.peak_occupied;
		(report->analysis->json ? print_json : print_text)(&answer,
								   script);
		compare_smallest(report, &stage, answer.smallest);
	} else {
		report_failure(report, ours->name, size_obstacle(ours));
	}
	stage_release(&stage);
}

int command_size(const struct analysis *analysis)
{
	struct report report;
	char *method;
	int status;

	report_open(&report, analysis);
	report_load_contenders(&report, true);
	report_pools(&report, print_size);
	method = xasprintf(
		"These sizes are for %u-bit words, with blocks aligned to %u.\n"
		"Each pool size replayed without a failure, as did %d sizes up to %d%% above it.\n"
		"That holds for these calls in this order: leave a margin for other runs.",
		report.target.bits, report.target.align, STEADY_CHECKS,
		STEADY_PERCENT);
	status = report_close(&report, method);
	free(method);
	return status;
}
