/* SPDX-License-Identifier: MIT */
/* A habit is one way in which programs use memory. Each defines this. */
#ifndef MIXES_HABIT_H
#define MIXES_HABIT_H

#include "task.h"

enum company {
	COMPANY_ANY,
	COMPANY_PEERS,	 /* needs several busy threads, and runs on all */
	COMPANY_HELPERS, /* runs on one busy thread, and starts others */
};

struct habit {
	const char *name;
	enum company company;
	/* Fills once and then turns over, rather than filling every round. */
	bool steady;
	uint32_t least_size;
	/* No block is larger than the job's volume divided by this. */
	uint32_t least_count;
	uint32_t most_helpers;
	/* Optional: makes the choices that only this habit has. */
	void (*pick)(struct job *job, uint64_t *dice);
	/* Does one slice of the work. */
	void (*step)(struct task *task, const struct moment *now);
	/* Optional: replaces task_empty() after the job's last round. */
	void (*end)(struct task *task);
};

/*
 * Cuts a job down to one request of about so many blocks. What the requests
 * leave behind may still add up to a part of the volume that it had.
 */
static inline void job_make_request(struct job *job, uint64_t blocks)
{
	job->survivor_limit = job->volume / 16;
	job->volume = clamp(blocks * job->sizes.mean, 1, job->volume);
}

/* steady.c */
extern const struct habit habit_churn, habit_aligned, habit_shrink,
	habit_tables, habit_queue, habit_requests, habit_buffers;

/* waves.c */
extern const struct habit habit_build, habit_bursts, habit_drift,
	habit_hand_over;

/* growth.c */
extern const struct habit habit_growth;

/* helpers.c */
extern const struct habit habit_pipeline, habit_short_lived, habit_sleepers;

#endif
