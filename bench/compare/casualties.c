// SPDX-License-Identifier: MIT
/*
 * Tells of the processes that a command lost without failing. A worker that
 * crashes does less work, and one that nobody waits for leaves no figures, so
 * either can make an allocator look better than it is.
 */
#include "casualties.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "progress.h"
#include "transcript.h"

/* The run under way, if @log is not NULL. */
static struct {
	const struct contender *contender;
	const char *log;
	struct list counted; /* process ids */
} current;

/* A line for each different crash, with how often it happened. */
static struct list tally(const char *name, const struct list *crashes)
{
	struct list lines = { NULL, 0 }, kinds = { NULL, 0 };

	for (size_t i = 0; i < crashes->count; i++)
		list_add_once(&kinds, xasprintf("%s", crashes->items[i]));
	for (size_t i = 0; i < kinds.count; i++) {
		size_t count = 0;

		for (size_t j = 0; j < crashes->count; j++)
			count += !strcmp(kinds.items[i], crashes->items[j]);
		list_add(&lines,
			 xasprintf("%zu crash%s in the first run on %s: %s",
				   count, count > 1 ? "es" : "", name,
				   kinds.items[i]));
	}
	list_clear(&kinds);
	return lines;
}

static void warn_of(const char *name, const struct list *crashes)
{
	struct list lines = tally(name, crashes);

	progress_clear();
	for (size_t i = 0; i < lines.count; i++)
		warnx("%s", lines.items[i]);
	list_clear(&lines);
}

/* A load that fails says nothing of the worker whose crash made it fail. */
static void explain_failure(void)
{
	struct testimony testimony;

	if (!current.log)
		return;
	testimony = testimony_read(xasprintf("%s", current.log), NULL);
	warn_of(current.contender->name, &testimony.crashes);
	testimony_clear(&testimony);
}

void casualties_begin(const struct contender *contender, const char *log)
{
	if (!current.contender)
		atexit(explain_failure);
	current.contender = contender;
	current.log = log;
	descendants_keep_roll(&current.counted);
}

static void check_crashes(struct comparison *comparison,
			  const struct contender *contender)
{
	const struct contender *baseline =
		&comparison->contenders[CONTENDER_BASELINE];
	const struct list *crashes = &contender->testimony.crashes;
	struct list lines;

	for (size_t i = 0; i < crashes->count; i++) {
		if (list_contains(&baseline->testimony.crashes,
				  crashes->items[i]))
			continue;
		warn_of(contender->name, crashes);
		transcript_quote(comparison->first.transcript);
		fail("the command crashes on %s as it does not on %s, so the two cannot be compared",
		     contender->name, baseline->name);
	}
	lines = tally(contender->name, crashes);
	for (size_t i = 0; i < lines.count; i++)
		list_add(&comparison->notes, xasprintf("%s.", lines.items[i]));
	list_clear(&lines);
}

static void note_uncounted(struct comparison *comparison,
			   const struct contender *contender)
{
	const struct list *discarded = &contender->testimony.discarded;
	size_t count = 0;

	for (size_t i = 0; i < discarded->count; i++)
		count += !list_contains(&current.counted, discarded->items[i]);
	if (count)
		list_add(
			&comparison->notes,
			xasprintf(
				"On %s, CPU time, page faults and peak RSS leave out children that ended while their parent ignored SIGCHLD: %zu in the first run.",
				contender->name, count));
}

void casualties_end(struct comparison *comparison,
		    const struct contender *contender)
{
	current.log = NULL;
	descendants_keep_roll(NULL);
	check_crashes(comparison, contender);
	note_uncounted(comparison, contender);
	list_clear(&current.counted);
}
