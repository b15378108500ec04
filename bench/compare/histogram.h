/* SPDX-License-Identifier: MIT */
/*
 * The file through which the stopwatch module reports. Every process of a run
 * maps it shared, so the counts survive exec, _exit() and SIGKILL.
 *
 *   | struct histogram_file | struct thread_record, THREAD_LIMIT times |
 *
 * A record is mapped only when a thread takes it: unused ones would count
 * against the RLIMIT_MEMLOCK of a program that calls mlockall().
 *
 * Times under 2 * BUCKET_STEPS ns have a bucket each. Above that, each power of
 * two has BUCKET_STEPS buckets, so a bucket is at most 3% wide.
 */
#ifndef COMPARE_HISTOGRAM_H
#define COMPARE_HISTOGRAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HISTOGRAM_VARIABLE "TLSF_COMPARE_HISTOGRAMS"

#define BUCKET_STEP_BITS 5
#define BUCKET_STEPS (1 << BUCKET_STEP_BITS)
#define BUCKET_COUNT (32 * BUCKET_STEPS)
/* Threads take the lanes in turn, so that they seldom share a cache line. */
#define LANE_COUNT 16
/* Real-time threads of one run that get a record to themselves. */
#define THREAD_LIMIT 256
/* The kernel's, with the NUL. */
#define THREAD_NAME_SIZE 16

/* CALL_NOTHING is the stopwatch started and stopped with no call between. */
enum call {
	CALL_MALLOC,
	CALL_CALLOC,
	CALL_REALLOC,
	CALL_ALIGNED,
	CALL_FREE,
	CALL_NOTHING,
	CALL_COUNT
};

enum policy {
	POLICY_ORDINARY,
	POLICY_FIFO,
	POLICY_RR,
	POLICY_DEADLINE,
	POLICY_COUNT
};

struct histogram {
	uint64_t max_ns;
	uint64_t buckets[BUCKET_COUNT];
};

/* The calls that a thread made while it was real-time. */
struct thread_record {
	char name[THREAD_NAME_SIZE];
	uint32_t policy; /* like the priority, that of the last call */
	uint32_t priority;
	uint64_t threads;
	uint64_t minor_faults;
	uint64_t major_faults;
	uint64_t sleeps;
	uint64_t worst_ns[CALL_NOTHING];
	struct histogram times;
};

struct histogram_file {
	struct histogram lanes[LANE_COUNT][CALL_COUNT];
	struct thread_record rest; /* for threads that could get no record */
	unsigned int lanes_taken;
	unsigned int records_taken; /* may pass THREAD_LIMIT */
	/* Calls that may change some thread's policy or priority. */
	unsigned int changes_begun;
	unsigned int changes_ended;
};

static inline size_t thread_record_offset(size_t index)
{
	return sizeof(struct histogram_file) +
	       index * sizeof(struct thread_record);
}

static inline size_t bucket_of(uint64_t ns)
{
	int shift = 63 - __builtin_clzll(ns | BUCKET_STEPS) - BUCKET_STEP_BITS;
	size_t bucket = (size_t)shift * BUCKET_STEPS + (size_t)(ns >> shift);

	return bucket < BUCKET_COUNT ? bucket : BUCKET_COUNT - 1;
}

static inline uint64_t bucket_first_ns(size_t bucket)
{
	size_t shift = bucket < BUCKET_STEPS ? 0 : bucket / BUCKET_STEPS - 1;

	return (uint64_t)(bucket - shift * BUCKET_STEPS) << shift;
}

static inline void maximum_raise(uint64_t *maximum, uint64_t value)
{
	uint64_t old = __atomic_load_n(maximum, __ATOMIC_RELAXED);

	while (value > old &&
	       !__atomic_compare_exchange_n(maximum, &old, value, true,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
}

static inline void histogram_record(struct histogram *histogram, uint64_t ns)
{
	maximum_raise(&histogram->max_ns, ns);
	__atomic_fetch_add(&histogram->buckets[bucket_of(ns)], 1,
			   __ATOMIC_RELAXED);
}

#endif
