/* SPDX-License-Identifier: MIT */
/* One run of one program, from exec until nothing of it is left. */
#ifndef COMPARE_RUN_H
#define COMPARE_RUN_H

#include <stdbool.h>
#include <stddef.h>

#include "../common/launch.h"
#include "../common/list.h"
#include "score.h"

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
	bool reads_input;   /* or /dev/null */
	bool shows_output;  /* on our standard error */
	bool is_server;	    /* its output is kept, and it has longer to stop */
	const char *output; /* a file for standard output, or NULL */
	double stop_after;  /* seconds, or 0 */
	struct memory_trace *trace; /* or NULL */
};

struct outcome {
	int status;	 /* as from wait() */
	bool stopped;	 /* by stop_after */
	bool was_killed; /* since SIGTERM did not end it */
	bool left_processes;
	double wall_seconds;
	struct usage usage;
	FILE *transcript; /* its standard error, until the next run */

	/* Only a server has these. */
	struct score score;
	double kept_bytes;
};

struct outcome run_program(const struct run *run);

/* Runs @command in our own environment. @stop_after may be 0. */
struct outcome run_shell(char *command, double stop_after);

/* The steps of run_program(), for a caller with work to do between them. */
struct running {
	const struct run *run;
	struct child command;
	struct child helper; /* see helper.h */
};

void run_begin(struct running *running, const struct run *run);

/*
 * Sleeps until a process may have ended, or until @deadline by clock_seconds().
 * Ctrl-C ends the run, and then us.
 */
void run_sleep(struct running *running, double deadline);

/* The command's processes, without the helper's. */
struct census run_census(const struct running *running);

/* Kills whatever is left; if @gently, only after SIGTERM and some grace. */
struct outcome run_end(struct running *running, bool gently);

/* The last lines of the latest run's standard error, made printable. */
struct list run_error_lines(void);

/* Words such as "exited with status 3", from malloc(). */
char *run_describe(const struct outcome *outcome);

/* Ends with "@subject exited with status 3@remark" and run_error_lines(). */
_Noreturn void run_fail(const char *subject, const struct outcome *outcome,
			const char *remark);

#endif
