/* SPDX-License-Identifier: MIT */
/* The processes below this one, which as a subreaper loses none of them. */
#ifndef COMMON_DESCENDANTS_H
#define COMMON_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

#include "list.h"

struct usage {
	double cpu_seconds;
	double page_faults;
	double peak_bytes; /* of the largest process */
};

struct census {
	size_t processes;
	double resident_bytes; /* of them all */
	double largest_bytes;  /* resident in the largest */
};

/* What this process has used so far. */
struct usage usage_of_self(void);

void usage_add(struct usage *total, const struct usage *part);

/* Raises each figure of @usage to that of @least, if it is lower. */
void usage_raise(struct usage *usage, const struct usage *least);

/* Adds what those that are not yet reaped have used so far. */
void descendants_add_usage(struct usage *total);

/* Until called with NULL, adds to @list the id of each whose usage is read. */
void descendants_keep_roll(struct list *list);

/* As waitpid() for any child, without waiting. Also gives what it used. */
pid_t descendants_reap(int *status, struct usage *usage);

/*
 * Sends each one SIGTERM. Those in the process group @group get it in a single
 * call, which a process that is being forked cannot escape.
 */
void descendants_terminate(pid_t group);

/* Kills and reaps them all. Returns whether any was still running. */
bool descendants_kill(struct usage *total);

/* Counts them, but for the process @except, if not 0, and those below it. */
struct census descendants_census(pid_t except);

#endif
