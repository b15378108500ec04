// SPDX-License-Identifier: MIT
/* Writes the statistics: at exit, and to a file as they change. */
#include "stats.h"

#include <errno.h>
#include <string.h>

#include "os/breach.h"
#include "os/output.h"
#include "os/system.h"
#include "reserve.h"
#include "usage.h"

static struct {
	bool started;
	bool has_failed;
	size_t written;	  /* The stamp of the line in the file. */
	char program[40]; /* Copied, since servers overwrite their arguments. */
} stats;

const char *stats_program(void)
{
	if (stats.program[0])
		return stats.program;
	strncpy(stats.program, program_invocation_short_name,
		sizeof(stats.program) - 1);
	for (char *letter = stats.program; *letter; letter++) {
		if ((unsigned char)*letter < ' ')
			*letter = '?';
	}
	return stats.program;
}

/* Not snprintf(), whose code could fault inside a reserve. */
static char *append(char *end, const char *text, size_t number)
{
	char digits[20];
	size_t count = 0;

	while (*text)
		*end++ = *text++;
	do {
		digits[count++] = (char)('0' + number % 10);
	} while (number /= 10);
	while (count)
		*end++ = digits[--count];
	return end;
}

static void stats_format(char line[LINE_WIDTH], pid_t pid)
{
	struct tlsf_usage usage = usage_now();
	char *end = mempcpy(line, "tlsf: ", strlen("tlsf: "));

	for (const char *letter = stats.program; *letter;)
		*end++ = *letter++;
	end = append(end, "[", (size_t)pid);
	end = append(end, "]: peak=", usage.peak);
	end = append(end, " mapped=", peek(system_usage.peak_mapped));
	end = append(end, " growths=", reserve_growths());
	end = append(end, " breaches=", usage.breaches);
	end = append(end, " TLSF_RESERVE=", usage.reserve_needed / MIB);
	memcpy(end, "M\n", sizeof("M\n"));
}

/* Rises with the figures. Where a write is a system call, it lags by a MiB. */
static size_t stats_stamp(void)
{
	struct tlsf_usage usage = usage_now();

	return usage.peak / (output_is_mapped() ? 1 : MIB) + usage.breaches +
	       usage.reserve_needed + reserve_growths();
}

static void stats_write(size_t stamp, bool map)
{
	int error;

	poke(stats.written, stamp);
	error = output_to_file(stats_format, map);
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
	    (is_real_time() && !output_is_mapped()))
		return;
	stamp = stats_stamp();
	if (stamp != peek(stats.written))
		stats_write(stamp, false);
}

void stats_start(void)
{
	if (!peek(stats.started)) {
		stats_program();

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

	if (settings.stats_file) {
		stats_write(stats_stamp(), false);
	} else if (settings.stats) {
		stats_format(line, getpid());
		output_to_stderr(line);
	}
}
