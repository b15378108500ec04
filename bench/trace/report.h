/* SPDX-License-Identifier: MIT */
/* What the commands that read a trace share: choosing pools, and the frame. */
#ifndef TRACE_REPORT_H
#define TRACE_REPORT_H

#include "commands.h"
#include "json.h"
#include "load.h"
#include "replay.h"

struct report {
	const struct analysis *analysis;
	struct trace trace;
	struct list warnings;
	struct contenders contenders;
	struct target target; /* What the first contender is built for. */
	bool busiest_only;    /* Set by a command that can take one pool. */
	/* Those of the pool that is being reported: */
	const struct process *process;
	struct pools pools;
	bool failed; /* Set by a command that has no answer for some pool. */
};

/* Loads the trace. This and the others exit with a message if they fail. */
void report_open(struct report *report, const struct analysis *analysis);

/* Loads the contenders: with @for_target, ours as the target has it. */
void report_load_contenders(struct report *report, bool for_target);

/* Gives each chosen pool a paragraph or an object, for @print to fill. */
void report_pools(struct report *report,
		  void (*print)(struct report *report,
				const struct pool *pool));

/* Ends the text with @footnote, if not NULL. Returns the exit status. */
int report_close(struct report *report, const char *footnote);

/* Says that @pool has no answer, and why. */
void report_failure(struct report *report, const char *who, const char *why);

/* The size of @pool's buffer, with its first area if it was made empty. */
uint64_t pool_made_with(const struct report *report, const struct pool *pool);

/* "malloc", "built-in" or its address, from malloc(). */
char *pool_name(const struct pool *pool);

#endif
