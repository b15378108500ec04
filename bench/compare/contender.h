/* SPDX-License-Identifier: MIT */
/* An allocator with its settings, and all that was measured under it. */
#ifndef COMPARE_CONTENDER_H
#define COMPARE_CONTENDER_H

#include "../common/list.h"
#include "../common/testimony.h"
#include "histogram.h"
#include "run.h"
#include "threads.h"

/* In order of their weight in the closing sentence. */
enum metric {
	METRIC_SCORE,
	METRIC_WALL,
	METRIC_CPU,
	METRIC_RSS,
	METRIC_KEPT,
	METRIC_FAULTS,
	METRIC_COUNT
};

struct contender {
	char *name;
	char *allocator; /* as it was typed */
	char *library;	 /* what is preloaded, or NULL */
	struct list settings;

	struct testimony testimony;
	double *samples[METRIC_COUNT]; /* one for each round */
	struct histogram *latency;     /* one for each call, or NULL */
	struct thread_groups threads;
	struct memory_trace memory;
};

/* Reads "ALLOCATOR[,VARIABLE=value]...". Settings alone mean TLSF. */
struct contender contender_parse(const char *text);

/* Takes over @name. */
void contender_rename(struct contender *contender, char *name);

/* Puts @size in the place of "auto" in TLSF_RESERVE and TLSF_LIMIT. */
void contender_resolve_auto(struct contender *contender, const char *size);

/* The environment of a timed run: ours, the settings and the library. */
struct list contender_environment(const struct contender *contender);

#endif
