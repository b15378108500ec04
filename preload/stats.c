// SPDX-License-Identifier: MIT
/* Writes the statistics: at exit, and to a file as they change. */
#include "stats.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "os/breach.h"
#include "os/output.h"
#include "os/system.h"
#include "reserve.h"
#include "stats_line.h"
#include "thread_stats.h"
#include "usage.h"

static struct {
	bool started;
	bool has_failed;
	size_t written; /* The stamp of the line in the file. */
} stats;

static struct output_line process_line LARGE;

static void stats_format(char line[LINE_WIDTH], pid_t pid, void *unused)
{
	struct tlsf_usage usage = usage_now();
	char *end = line_begin(line, pid);

	(void)unused;
	end = line_append_number(end, " peak=", usage.peak);
	end = line_append_number(end,
				 " mapped=", peek(system_usage.peak_mapped));
	end = line_append_number(end, " growths=", reserve_growths());
	end = line_append_number(end, " breaches=", usage.breaches);
	end = line_append_number(end,
				 " TLSF_RESERVE=", usage.reserve_needed / MIB);
	line_end(line_append(end, "M"));
}

/* Rises with the figures. Where a write is a system call, it lags by a MiB. */
static size_t stats_stamp(void)
{
	struct tlsf_usage usage = usage_now();

	return usage.peak / (output_is_mapped(&process_line) ? 1 : MIB) +
	       usage.breaches + usage.reserve_needed + reserve_growths();
}

static void stats_write(size_t stamp, bool map)
{
	int error;

	poke(stats.written, stamp);
	error = output_to_file(&process_line, stats_format, NULL, map);
	if (error &&
	    !__atomic_exchange_n(&stats.has_failed, true, __ATOMIC_RELAXED))
		output_notice("cannot write to TLSF_STATS=%.200s: %s",
			      settings.stats_file, strerrordesc_np(error));
	breach_take();
}

static bool is_real_time(void)
{
	return peek(settings.reserve) && !reserve_is_dormant();
}

/* A server may be killed at any time, so the file follows the figures. */
void stats_update(void)
{
	size_t stamp;

	if (!settings.stats_file || !peek(stats.started) ||
	    (is_real_time() && !output_is_mapped(&process_line)))
		return;
	stamp = stats_stamp();
	if (stamp != peek(stats.written))
		stats_write(stamp, false);
}

/* A child counts its own breaches, and must leave its parent's line alone. */
static void stats_restart_in_child(void)
{
	output_unmap(&process_line);
	breach_count = 0;
}

void stats_start(void)
{
	if (!peek(stats.started)) {
		line_program();
		pthread_atfork(NULL, NULL, stats_restart_in_child);

		/* A line that is rewritten would cover the program's own. */
		if (settings.stats_file &&
		    output_is_standard(settings.stats_file))
			settings.stats_file = NULL;
		output_start(settings.stats && !settings.stats_file);
		if (settings.stats_file &&
		    !output_set_file(settings.stats_file)) {
			tlsf_report("TLSF_STATS is too long for a file name");
			_exit(EXIT_BAD_SETTING);
		}
		poke(stats.started, true);
	}
	if (settings.stats_file)
		stats_write(stats_stamp(), is_real_time());
}

/*
 * After the program's own destructors, also where it is linked in statically.
 */
__attribute__((destructor(101))) static void stats_finish(void)
{
	char line[LINE_WIDTH];

	thread_stats_finish();
	if (settings.stats_file) {
		stats_write(stats_stamp(), false);
	} else if (settings.stats) {
		stats_format(line, getpid(), NULL);
		output_to_stderr(line);
	}
}
