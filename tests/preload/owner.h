/* SPDX-License-Identifier: MIT */
/* Gives threads pools of their own, and counts the times they outgrow them. */
#ifndef TESTS_PRELOAD_OWNER_H
#define TESTS_PRELOAD_OWNER_H

#include "case.h"

#define THREAD_RESERVE(sizes) "TLSF_THREAD_RESERVE=" sizes

/* Statistics make a pool grow beyond its size, to measure the need. */
#define MEASURED "TLSF_STATS=/dev/null"

/* What the breach hook has heard of the calling thread's pool. */
extern _Thread_local struct pool_breaches {
	unsigned int count;
	size_t last_size;
} pool_breaches;

/* Sets the hook that fills that in. */
void count_pool_breaches(void);

/* Moves standard error to the output: a breach prints a line there. */
void allow_breach_line(void);

/*
 * Makes the calling thread an owner, whose breaches are counted. Returns false
 * if the lock was refused, which leaves the pool in effect.
 */
bool own_a_pool(size_t size);

/* Skips the case unless this user may have SCHED_FIFO. */
void need_real_time(void);

/* Changes the policy of @thread, with the lowest priority that it has. */
void set_policy(pthread_t thread, int policy);

#endif
