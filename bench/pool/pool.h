/* SPDX-License-Identifier: MIT */
/* The pool benchmarks: libtlsf beside other TLSFs. run.sh drives them. */
#ifndef BENCH_POOL_H
#define BENCH_POOL_H

#include "../trace/timing.h"

/* Fill @slots, then free @batch random ones and refill them, over and over. */
struct recipe {
	const char *name;
	uint32_t slots;
	uint32_t batch;
	unsigned int low; /* Sizes are from 2^low to 2^high bytes. */
	unsigned int high;
	/* RECORD_REALLOC resizes the blocks instead of freeing them. */
	enum record_kind allocate;
};

/* These append to @script; free() its calls afterwards. */
void script_churn(struct script *script, const struct recipe *recipe,
		  size_t calls);
/* Takes half of @pool_size with blocks, and frees every other one. */
void script_holes(struct script *script, size_t pool_size);

/* The numbers below @count, from malloc(). */
uint32_t *count_up(uint32_t count);
/* Brings @wanted random ones of the @count values to the front. */
void shuffle(uint32_t *values, uint32_t count, uint32_t wanted, uint64_t *seed);

/* A row holds a figure for each contender, where less is better; 0 is none. */
void table_heading(const struct contenders *contenders, const char *label,
		   const char *note);
void table_figures(const struct contenders *contenders, const char *label,
		   const double *figures, int decimals);
void table_ratio(double ratio);

/* The best peer's figure over ours, or 0. */
double lead_of(const struct contenders *contenders, const double *figures);

/* Times @script, and stores each contender's net time. Returns the loop's. */
double time_script(const struct contenders *contenders,
		   const struct script *script, double *times);

void bench_traces(const struct contenders *contenders, char **paths,
		  size_t count);
void bench_calls(const struct contenders *contenders);
void bench_scale(const struct contenders *contenders);
void bench_growth(const struct contenders *contenders);

#endif
