/* SPDX-License-Identifier: MIT */
/*
 * The longest path through a function, with all that it calls. Every branch is
 * taken to go either way, so the path may be one that no real call can take.
 */
#ifndef BOUND_PATH_H
#define BOUND_PATH_H

#include "instruction.h"

/* What becomes of a jump or a call. */
struct destination {
	enum {
		DESTINATION_ENTERED,
		DESTINATION_SKIPPED,  /* It returns, and counts for nothing. */
		DESTINATION_LEFT_OUT, /* No path that gets here counts. */
		DESTINATION_REFUSED
	} kind;
	const struct instruction *at; /* If it is entered. */
	const char *reason;	      /* If it is refused. */
};

static inline struct destination destination_refused(const char *reason)
{
	return (struct destination){ DESTINATION_REFUSED, .reason = reason };
}

struct path {
	long length;
	/* Why there is no bound and where, or NULL if there is one. */
	char *refusal;

	/* The rest is private to path.c. */
	struct destination (*follow)(const struct instruction *from);
	void *ways;
	const struct way *start;
};

/* @follow is asked about each jump and call that can be reached from @entry. */
struct path
path_find(const struct instruction *entry,
	  struct destination (*follow)(const struct instruction *from));

/* Prints a line for each instruction of a path that was not refused. */
void path_print(const struct path *path);

void path_free(struct path *path);

#endif
