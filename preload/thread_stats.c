// SPDX-License-Identifier: MIT
/* Keeps the statistics of owners, and writes their lines. */
#include "thread_stats.h"

#include <endian.h>
#include <string.h>

#include "os/settings.h"
#include "os/system.h"
#include "stats_line.h"

#define FIGURE_NAME " TLSF_THREAD_RESERVE="

/* The first number that takes six digits. */
#define FIGURE_LIMIT 100000

#define AHEAD_SHARE 32

static struct thread_stats *first_stats;

static struct thread_stats *stats_at(struct thread_stats *const *link)
{
	return __atomic_load_n(link, __ATOMIC_ACQUIRE);
}

/* Puts one more character in front of the eight in @text. */
static inline uint64_t prepend(uint64_t text, uint32_t character)
{
	return text << 8 | character;
}

static inline uint64_t prepend_digit(uint64_t text, uint32_t number)
{
	return number ? prepend(text, '0' + number % 10) : text;
}

/* Writes eight characters such as "1234K   ", rounding up, without a loop. */
static inline void figure_write(char *place, size_t bytes)
{
	bool is_large = bytes > (FIGURE_LIMIT - 1) * KIB;
	size_t unit = is_large ? MIB : KIB;
	uint32_t number = (uint32_t)min_size(
		round_up(bytes, unit) >> highest_bit(unit), FIGURE_LIMIT - 1);
	uint64_t text = prepend(0x20202020202020, is_large ? 'M' : 'K');

	text = prepend(text, '0' + number % 10);
	text = prepend_digit(text, number / 10);
	text = prepend_digit(text, number / 100);
	text = prepend_digit(text, number / 1000);
	text = htole64(prepend_digit(text, number / 10000));
	__builtin_memcpy(place, &text, sizeof(text));
}

void thread_stats_raise(struct thread_stats *stats, size_t needed)
{
	char *figure = peek(stats->figure);

	poke(stats->needed, needed);
	if (figure)
		figure_write(figure, needed);
}

/* The name is padded, so that the figure keeps its place when that changes. */
static char *format_up_to_figure(char *line, const char *name, pid_t pid)
{
	char *end = line_append(line_begin(line, pid), " thread=");

	memset(end, ' ', THREAD_NAME_SIZE - 1);
	line_append(end, name);
	return line_append(end + THREAD_NAME_SIZE - 1, FIGURE_NAME);
}

/* A vacant line is blank, until another thread takes its place in the file. */
static void stats_format(char line[LINE_WIDTH], pid_t pid, void *context)
{
	const struct thread_stats *stats = context;
	char *end = line;

	if (peek(stats->state) != STATS_VACANT) {
		end = format_up_to_figure(line, stats->name, pid);
		figure_write(end,
			     max_size(peek(stats->needed), peek(stats->ahead)));
		end = line_append_number(end + sizeof(uint64_t),
					 "breaches=", peek(stats->breaches));
		end = peek(stats->given) < 0 ?
			      line_append(end, " pool=none") :
			      line_append_number(end, " pool=",
						 (size_t)peek(stats->given));
	}
	line_end(end);
}

/* The process's own line reports a file that cannot be written. */
static void stats_write(struct thread_stats *stats, bool map)
{
	if (settings.stats_file)
		output_to_file(&stats->line, stats_format, stats, map);
}

/* A pipe cannot be rewritten, so it gets the lines only at exit. */
static bool lines_are_kept_current(void)
{
	return settings.stats_file && !output_is_stream();
}

/*
 * A pool that only measures has no mapped line, which a truncated file would
 * turn into a SIGBUS. Its line runs a little ahead, to save most of the writes.
 */
void thread_stats_update(struct thread_stats *stats, bool breach)
{
	poke(stats->breaches, stats->breaches + breach);
	if (output_is_mapped(&stats->line)) {
		if (breach)
			stats_write(stats, false);
	} else if (lines_are_kept_current() && stats->needed > stats->ahead &&
		   !peek(settings.reserve)) {
		poke(stats->ahead, stats->needed + stats->needed / AHEAD_SHARE);
		stats_write(stats, false);
	}
}

struct thread_stats *thread_stats_begin(void)
{
	struct thread_stats **link = &first_stats, *stats;

	while (*link && (*link)->state != STATS_VACANT)
		link = &(*link)->later;
	stats = *link ? *link : system_map(sizeof(*stats));
	if (!stats)
		return NULL;
	system_lock(range_at((uintptr_t)stats,
			     offsetof(struct thread_stats, line)));
	stats->unmeasured = 0;
	poke(stats->needed, 0);
	poke(stats->breaches, 0);
	poke(stats->state, STATS_RUNNING);
	__atomic_store_n(link, stats, __ATOMIC_RELEASE);
	return stats;
}

void thread_stats_describe(struct thread_stats *stats, const char *name,
			   ptrdiff_t given)
{
	char text[LINE_WIDTH];
	size_t column;

	line_copy_name(stats->name, name, sizeof(stats->name));
	poke(stats->given, given);
	if (!lines_are_kept_current())
		return;
	poke(stats->ahead, 0);
	stats_write(stats, given >= 0);
	column = (size_t)(format_up_to_figure(text, "", getpid()) - text);
	if (output_is_mapped(&stats->line))
		poke(stats->figure, stats->line.mapped + column);
}

/* Threads of one name share a line, with the most that any of them needed. */
static void stats_merge(struct thread_stats *into,
			const struct thread_stats *from)
{
	raise_peak(&into->needed, peek(from->needed));
	poke(into->breaches, peek(into->breaches) + peek(from->breaches));
}

/*
 * A running thread keeps its line in the file to itself, for it writes there.
 */
void thread_stats_end(struct thread_stats *stats)
{
	struct thread_stats *same = first_stats;

	while (same && (same->state != STATS_ENDED ||
			strcmp(same->name, stats->name) != 0))
		same = same->later;
	if (same)
		stats_merge(same, stats);
	poke(stats->state, same ? STATS_VACANT : STATS_ENDED);
	poke(stats->figure, NULL);
	poke(stats->ahead, 0);
	if (!lines_are_kept_current())
		return;
	if (same)
		stats_write(same, false);
	stats_write(stats, false);
	output_unmap(&stats->line);
}

void thread_stats_restart(struct thread_stats *kept)
{
	for (struct thread_stats *stats = first_stats; stats;
	     stats = stats->later) {
		output_unmap(&stats->line);
		stats->figure = NULL;
		stats->ahead = 0;
		stats->breaches = 0;
		if (stats != kept)
			stats->state = STATS_VACANT;
	}
}

/* The first line with the name of @stats that is not vacant. */
static struct thread_stats *stats_first_alike(struct thread_stats *stats)
{
	struct thread_stats *first = stats_at(&first_stats);

	while (first != stats && (peek(first->state) == STATS_VACANT ||
				  strcmp(first->name, stats->name) != 0))
		first = stats_at(&first->later);
	return first;
}

void thread_stats_finish(void)
{
	struct thread_stats *stats;
	char line[LINE_WIDTH];

	for (stats = stats_at(&first_stats); stats;
	     stats = stats_at(&stats->later)) {
		if (peek(stats->state) == STATS_VACANT)
			continue;
		poke(stats->ahead, 0);
		if (settings.stats_file)
			stats_write(stats, false);
		else if (stats_first_alike(stats) != stats)
			stats_merge(stats_first_alike(stats), stats);
	}
	for (stats = stats_at(&first_stats); stats && !settings.stats_file;
	     stats = stats_at(&stats->later)) {
		if (peek(stats->state) == STATS_VACANT ||
		    stats_first_alike(stats) != stats)
			continue;
		stats_format(line, getpid(), stats);
		output_to_stderr(line);
	}
}
