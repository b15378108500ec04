/* SPDX-License-Identifier: MIT */
/* What the witness module saw during one run. */
#ifndef COMMON_TESTIMONY_H
#define COMMON_TESTIMONY_H

#include "list.h"

struct testimony {
	/* File names of the programs whose malloc was the expected one. */
	struct list served;
	/* For each of the others, its path and the cause. */
	struct list missed;
	/* The libraries that served them, as the loader named them. */
	struct list providers;

	/* Only testimony_ask_fates() fills in these. */
	struct list crashes;   /* for each, its program and signal in words */
	struct list discarded; /* ids of children that no parent waited for */
};

/* Adds the witness to @environment. Returns its log, for testimony_read(). */
char *testimony_summon(struct list *environment);

/* Has the witness in @environment report how processes end, too. */
void testimony_ask_fates(struct list *environment);

/*
 * Reads and frees @log. @library is the expected allocator: a path, a file name
 * for the loader to find, or NULL for whichever library each program links.
 */
struct testimony testimony_read(char *log, const char *library);

void testimony_clear(struct testimony *testimony);

#endif
