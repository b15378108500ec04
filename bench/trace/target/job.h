/* SPDX-License-Identifier: MIT */
/*
 * The file through which tlsf-trace gives the player a replay and gets the
 * result. Its layout is the same in 32 bits and in 64.
 *
 *   | job | calls | placements | slots | the pool, at @pool_offset |
 */
#ifndef TRACE_TARGET_JOB_H
#define TRACE_TARGET_JOB_H

#include "../play.h"

struct job {
	uint64_t peak_occupied;
	uint32_t served;
	uint32_t block_align;
	uint32_t count;
	uint32_t placed; /* How many placements to fill in: @count or 0. */
	uint32_t pool_offset;
	uint32_t pool_size;
	uint32_t pool_align;   /* The pool starts this far in, at most... */
	uint32_t misalignment; /* ...and then this much further. */
	uint32_t control;      /* These two are for make_pool(). */
	uint32_t is_checked;
};

_Static_assert(sizeof(struct job) == 48 && sizeof(struct call) == 16,
	       "both sides agree on the layout");

static inline struct call *job_calls(struct job *job)
{
	return (struct call *)(job + 1);
}

static inline struct placement *job_placements(struct job *job)
{
	return (struct placement *)(job_calls(job) + job->count);
}

static inline size_t job_bytes(const struct job *job)
{
	return (size_t)job->pool_offset + job->pool_align + job->misalignment +
	       job->pool_size;
}

#endif
