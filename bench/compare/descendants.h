/* SPDX-License-Identifier: MIT */
/* The processes below this one, which as a subreaper loses none of them. */
#ifndef COMPARE_DESCENDANTS_H
#define COMPARE_DESCENDANTS_H

#include <stdbool.h>
#include <sys/types.h>

struct usage {
	double cpu_seconds;
	double page_faults;
	double peak_bytes; /* of the largest process */
};

/* What this process has used so far. */
struct usage usage_of_self(void);

/* As waitpid() for any child, without waiting. Adds what it used to @total. */
pid_t descendants_reap(int *status, struct usage *total);

/* Kills and reaps them all. Returns whether any was still running. */
bool descendants_kill(struct usage *total);

double descendants_resident_bytes(void);

#endif
