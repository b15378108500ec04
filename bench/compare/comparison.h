/* SPDX-License-Identifier: MIT */
/* What the user asked for, and what came of it. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include <limits.h>

#include "contender.h"
#include "reserve.h"
#include "server.h"

#define RUNS_MAX 100000

/* These two always come first. */
enum {
	CONTENDER_BASELINE,
	CONTENDER_TLSF
};

struct options {
	char **command;
	int runs;   /* 0: choose from the length of the first runs */
	int status; /* what the command is expected to exit with */
	double stop_after;
	double budget_seconds;
	struct server_plan server;
	char *prepare;
	const char *plot;
	bool has_budget;
	bool lower_is_better;
	bool json;
	bool latency;
	bool partial;
	bool show_output;
};

struct comparison {
	struct options options;
	char program[PATH_MAX];
	struct contender *contenders;
	int count;

	double warm_up_seconds;
	int runs;	      /* the rounds that have been timed */
	struct outcome first; /* if it was stopped, wall time means nothing */
	struct reserve reserve;
	struct list notes;
};

/* options.c: fills in the options and the contenders, or exits. */
void options_parse(struct comparison *comparison, int argc, char **argv);

/* measure.c and timing.c: the phases, in the order in which they must run. */
void measure_proof(struct comparison *comparison);
void measure_times(struct comparison *comparison);
void measure_latency(struct comparison *comparison);
void measure_memory(struct comparison *comparison);

/* table.c and json.c: the report, on standard output. */
void table_print(const struct comparison *comparison);
void json_print(const struct comparison *comparison);

/* plot.c: plot_check() refuses early what plot_write() could not do. */
void plot_check(const char *path);
void plot_write(const struct comparison *comparison);

#endif
