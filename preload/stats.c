// SPDX-License-Identifier: MIT
/* Reports on the heap: at exit, to a file as it grows, and past a reserve. */
#include "stats.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/output.h"
#include "os/system.h"
#include "pages/pages.h"
#include "pages/resident.h"
#include "thread/thread.h"

static struct {
	bool started;
	bool outgrown;
	size_t growths_before; /* Those that made the reserve. */
	size_t written_mebibytes;
	char program[40]; /* Copied, since servers overwrite their arguments. */
} stats;

/*
 * The same calls get the same places inside a reserve (P4), so one thread needs
 * only the high-water mark. Several never make their calls in the same order.
 */
static size_t reserve_mebibytes(void)
{
	uint64_t size = pages_high_water();

	if (!__libc_single_threaded)
		size += size / 4 + (thread_peak_count() + 1) * MIB;
	return (size_t)((size + 2 * MIB - 1) / MIB);
}

static size_t growths(void)
{
	return peek(system_usage.growths) - stats.growths_before;
}

static void stats_format(char line[LINE_WIDTH])
{
	snprintf(
		line, LINE_WIDTH,
		"tlsf: %s[%d]: peak=%zu mapped=%zu growths=%zu TLSF_RESERVE=%zuM\n",
		stats.program, getpid(), peek(page_usage.peak_held),
		peek(system_usage.peak_mapped), growths(), reserve_mebibytes());
}

static void stats_write(void)
{
	char line[LINE_WIDTH];
	int error;

	stats_format(line);
	error = output_to_file(line);
	if (error && !peek(stats.written_mebibytes))
		tlsf_report("cannot write to TLSF_STATS=%.200s: %s",
			    settings.stats_file, strerror(error));
	poke(stats.written_mebibytes, reserve_mebibytes());
}

static COLD void say_outgrown(void)
{
	char line[2 * LINE_WIDTH];

	snprintf(
		line, sizeof(line),
		"tlsf: %s[%d] outgrew its TLSF_RESERVE of %zu bytes and now maps more; TLSF_STATS=1 tells how much it needs\n",
		stats.program, getpid(), settings.reserve);
	output_to_stderr(line);
}

/* A server may be killed at any time, so the file follows the suggestion. */
void stats_look(void)
{
	if (!peek(stats.started) || (settings.reserve && !growths()))
		return;
	if (settings.reserve && !peek(stats.outgrown) &&
	    !__atomic_exchange_n(&stats.outgrown, true, __ATOMIC_RELAXED))
		say_outgrown();
	if (settings.stats_file &&
	    reserve_mebibytes() > peek(stats.written_mebibytes))
		stats_write();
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
}

void stats_begin(void)
{
	if (settings.reserve)
		stats.growths_before = peek(system_usage.growths);
	poke(stats.started, true);
	if (settings.stats_file)
		stats_write();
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
