/* SPDX-License-Identifier: MIT */
/* The processes below this one, which as a subreaper loses none of them. */
#ifndef COMMON_DESCENDANTS_H
#define COMMON_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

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
