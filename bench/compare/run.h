/* SPDX-License-Identifier: MIT */
/* One run of one program, from exec until nothing of it is left. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include <stdbool.h>
#include <stddef.h>

#include "../common/descendants.h"
#include "../common/list.h"

struct memory_point {
	double seconds;
	double resident_bytes;
};

/* Resident memory of all the run's processes, read every @interval seconds. */
struct memory_trace {
	double interval;
	struct memory_point *points;
	size_t count;
};

struct run {
	const char *path;
	char *const *argv;
	char *const *environment;
	bool reads_input;	    /* or /dev/null */
	bool shows_output;	    /* on our standard error */
	const char *output;	    /* a file for standard output, or NULL */
	double stop_after;	    /* seconds, or 0 */
	struct memory_trace *trace; /* or NULL */
};

struct outcome {
	int status; /* as from wait() */
	bool stopped;
	bool left_processes;
	double wall_seconds;
	struct usage usage;
};

struct outcome run_program(const struct run *run);

/* The last lines that the latest run wrote to standard error, made printable.
 */
struct list run_error_lines(void);

/* Words such as "exited with status 3", from malloc(). */
char *run_describe(const struct outcome *outcome);

/* Ends with "@subject exited with status 3@remark" and run_error_lines(). */
_Noreturn void run_fail(const char *subject, const struct outcome *outcome,
			const char *remark);

#endif
