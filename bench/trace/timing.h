/* SPDX-License-Identifier: MIT */
/* Times replays in turn, so that the machine's moods touch all alike. */
#ifndef TRACE_TIMING_H
#define TRACE_TIMING_H

#include "replay.h"

struct quartiles {
	double low;
	double median;
	double high;
};

struct trial {
	struct stage *stage;
	const struct contender *contender; /* NULL: skip this trial. */
	size_t pool_size;

	/* Results, in nanoseconds for each call. */
	bool served;
	struct quartiles net; /* Without the loop. */
	double loop;
};

/*
 * Fills in a trial for each contender, all with one pool size: about twice
 * what the script needs. A contender that cannot have that gets what it can.
 */
void trials_prepare(struct trial *trials, struct stage *stage,
		    const struct contenders *contenders);

/* Runs an untimed round, then @rounds timed ones. */
void trials_run(struct trial *trials, size_t count, unsigned int rounds);

/* Rounds in which one trial makes about @calls calls, within 5 to 301. */
unsigned int rounds_for(const struct script *script, uint64_t calls);

/* Sorts @samples. */
struct quartiles quartiles_of(double *samples, size_t count);

#endif
