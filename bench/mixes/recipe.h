/* SPDX-License-Identifier: MIT */
/*
 * A recipe is all that a seed decides: some jobs, and when and where they run.
 *
 *   phase   | 1                       | 2                       | idle
 *   round   | rise fall | rise fall   | rise fall | rise fall   |
 *   job A   |=========================|. . . survivors . . . . . . .
 *   job B   |===================================================|. .
 *   job C                             |=========================|
 *
 * A job is a habit with its sizes, volume and lifetimes. Busy threads meet
 * after every rise and every fall, so their data peaks together however they
 * are scheduled. Each rise and fall is cut into slices, and a thread's jobs
 * take turns slice by slice, which mingles their blocks.
 */
#ifndef MIXES_RECIPE_H
#define MIXES_RECIPE_H

#include "sizes.h"

#define MAX_THREADS 500
#define MAX_JOBS 8
#define MAX_PHASES 4
#define MAX_ROUNDS 16

enum call {
	CALL_MALLOC,
	CALL_CALLOC,
	CALL_ALIGNED,
	CALL_SHRUNK, /* malloc too much, then realloc to fit */
};

/* The order in which blocks die. */
enum order {
	ORDER_OLDEST,
	ORDER_NEWEST,
	ORDER_RANDOM,
	ORDER_YOUNG, /* at random, but a few places see most of the deaths */
};

enum growth {
	GROWTH_NONE,
	GROWTH_DOUBLE,
	GROWTH_HALF,
	GROWTH_EVEN,
};

/* Amounts are for each of the job's threads. */
struct job {
	const struct habit *habit;
	uint64_t seed;
	uint32_t first_round, rounds;
	uint32_t first_thread, threads;
	uint32_t helpers; /* threads of the job's own, beside the busy ones */

	struct sizes sizes;
	uint32_t volume;	 /* bytes held when full */
	uint32_t count;		 /* blocks held when full */
	uint32_t lists;		 /* over which they are spread */
	uint32_t cycles;	 /* rounds in which the job does anything */
	uint32_t turnover;	 /* blocks that a steady habit replaces */
	uint32_t least_refills;	 /* times that it replaces them all */
	uint32_t survival;	 /* one block in so many survives; 0 for none */
	uint32_t survivor_limit; /* bytes, beyond which the oldest are freed */
	enum order order;

	enum call call;
	uint32_t alignment;
	uint32_t sparseness; /* one page in so many is written */
	uint32_t shrinkage;  /* realloc divides a size by this; 0 for never */
	enum growth growth;
	uint32_t stages;  /* calls in which a buffer reaches its size */
	uint32_t abreast; /* buffers that grow at the same time */
	int32_t drift; /* sizes end so many times larger, or if < 0 smaller */
};

struct recipe {
	uint64_t seed;
	uint32_t busy;	  /* threads, the main one included */
	uint32_t threads; /* those and the helpers */
	uint32_t phases;
	uint32_t rounds; /* in each phase */
	uint32_t slices;
	bool drift; /* some job's sizes drift and leave survivors */
	uint32_t job_count;
	struct job jobs[MAX_JOBS];
};

void recipe_pick(struct recipe *recipe, uint64_t seed);
void recipe_describe(const struct recipe *recipe);

#endif
