// SPDX-License-Identifier: MIT
#include "stats.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "budget.h"
#include "heap.h"
#include "huge.h"
#include "output.h"
#include "reserve.h"
#include "system.h"

#define MARGIN_PER_HEAP (3 * MIB)

static struct {
	bool started;
	size_t peak;
	size_t peak_mapped;
	size_t growths;
	size_t largest_block;
	size_t largest_resized;
	size_t written_mebibytes;
	char program[40]; /* Copied, since servers overwrite their arguments. */
} stats;

/*
 * A reserve has to hold more than the peak: grains that fragmentation strands,
 * a hole for the largest block, the copies that mremap() spared this run, and
 * the slack of one heap more than happened to be needed. With threads, frees
 * into the heap of a preempted one lie idle, and how many differs by the run.
 */
static size_t reserve_mebibytes(void)
{
	size_t held = peek(usage.peak_held);
	size_t largest = peek(stats.largest_block);
	size_t parts[] = { held,
			   max_size(held / 4 + largest / 2, largest),
			   __libc_single_threaded ? 0 : held + held / 2,
			   peek(stats.largest_resized),
			   peek(stats.largest_resized),
			   (heap_count() + 1) * MARGIN_PER_HEAP };
	uint64_t sum = MIB - 1;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		sum += parts[i];
	return (size_t)(sum / MIB);
}

static RACES_ON_PURPOSE void stats_measure(size_t pending)
{
	size_t used = pending + peek(huge_usage.bytes);

	for (size_t id = 0; id < heap_count(); id++) {
		used += peek(heap_by_id(id)->pool.used);
		raise_peak(&stats.peak, peek(heap_by_id(id)->pool.peak));
	}
	raise_peak(&stats.peak, used);
	raise_peak(&stats.peak_mapped, system_mapped());
}

static void stats_format(char line[LINE_WIDTH])
{
	stats_measure(0);
	snprintf(
		line, LINE_WIDTH,
		"tlsf: %s[%d]: peak=%zu mapped=%zu growths=%zu TLSF_RESERVE=%zuM\n",
		stats.program, getpid(), peek(stats.peak),
		peek(stats.peak_mapped), peek(stats.growths),
		reserve_mebibytes());
}

void stats_write(void)
{
	char line[LINE_WIDTH];
	int error;

	if (!settings.stats_file || !peek(stats.started))
		return;
	stats_format(line);
	error = output_to_file(line);
	if (error && !peek(stats.written_mebibytes))
		tlsf_report("cannot write to TLSF_STATS=%.200s: %s",
			    settings.stats_file, strerror(error));
	poke(stats.written_mebibytes, reserve_mebibytes());
}

/* A server may be killed at any time, so the file follows the suggestion. */
static void stats_write_if_stale(void)
{
	if (!reserve_is_whole() &&
	    reserve_mebibytes() > peek(stats.written_mebibytes))
		stats_write();
}

void stats_sample(size_t pending)
{
	stats_measure(pending);
	stats_write_if_stale();
}

void stats_sample_block(size_t size, bool resized)
{
	raise_peak(resized ? &stats.largest_resized : &stats.largest_block,
		   size);
	stats_write_if_stale();
}

void stats_note_growth(void)
{
	bump(stats.growths, 1);
	reserve_note_outgrown();
	stats_write();
}

void stats_say_outgrown(void)
{
	char line[2 * LINE_WIDTH];

	snprintf(
		line, sizeof(line),
		"tlsf: %s[%d] outgrew its TLSF_RESERVE of %zu bytes and now maps more; TLSF_STATS=1 tells how much it needs\n",
		stats.program, getpid(), settings.reserve);
	output_to_stderr(line);
}

void stats_start(void)
{
	strncpy(stats.program, program_invocation_short_name,
		sizeof(stats.program) - 1);
	for (char *letter = stats.program; *letter; letter++) {
		if ((unsigned char)*letter < ' ')
			*letter = '?';
	}
	output_start(settings.stats && !settings.stats_file);
	if (settings.stats_file && !output_set_file(settings.stats_file)) {
		tlsf_report("TLSF_STATS is too long for a file name");
		_exit(EXIT_BAD_SETTING);
	}
	if (settings.reserve)
		poke(stats.growths, 0);
	poke(stats.started, true);
}

__attribute__((destructor)) static void stats_finish(void)
{
	char line[LINE_WIDTH];

	if (settings.stats_file) {
		stats_write();
	} else if (settings.stats) {
		stats_format(line);
		output_to_stderr(line);
	}
}
