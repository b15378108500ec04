/* SPDX-License-Identifier: MIT */
#ifndef BENCH_LATENCY_H
#define BENCH_LATENCY_H

#include <time.h>

#include "bench/workloads/workload.h"

static inline uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

/* samples.c */
void *scratch_new(size_t bytes);
void samples_reserve(size_t count);
void samples_restart(void);
void samples_add(uint64_t ns, long bytes);
long samples_faults(void);
void samples_keep_lower(const char *path);
void samples_append(const char *path);
void samples_report(long faults);

/* patterns.c: each returns the page faults that it took while it was timed. */
long pattern_timer(uint32_t scale);
long pattern_steady(uint32_t scale);
long pattern_burst(uint32_t scale);
long pattern_holes(uint32_t scale);

/* loop.c: likewise. */
long pattern_loop(uint32_t scale);
long pattern_messages(uint32_t scale);

#endif
