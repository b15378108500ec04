/* SPDX-License-Identifier: MIT */
/*
 * TLSF_STATS: one line per name of an owner, with the pool that it would need.
 */
#ifndef PRELOAD_THREAD_STATS_H
#define PRELOAD_THREAD_STATS_H

#include "blocks/own.h"
#include "os/output.h"
#include "os/size.h"

enum stats_state {
	STATS_VACANT,
	STATS_RUNNING,
	STATS_ENDED
};

struct thread_stats {
	size_t needed;
	size_t unmeasured; /* Requests for which the pool could not grow. */
	char *figure;	   /* Where the file's mapping has the size, or NULL. */
	size_t ahead;	   /* What a line that is not mapped says meanwhile. */
	size_t breaches;
	ptrdiff_t given; /* Its pool's size, or negative if that measures. */
	char name[THREAD_NAME_SIZE];
	uint8_t state;		    /* An enum stats_state. */
	struct thread_stats *later; /* In the list of all, which only grows. */
	struct output_line line;
};

/* Another run may have other arguments, paths and environment. */
#define OWN_MARGIN_FIXED (4 * KIB)

/* How soon other threads free its blocks differs from run to run. */
#define OWN_MARGIN_SHARE 2
#define OWN_MARGIN_SHARED (256 * KIB)

static inline size_t own_needed(const struct own_pool *own)
{
	size_t size = own_high_water(own);

	if (own->has_received)
		size += size / OWN_MARGIN_SHARE + OWN_MARGIN_SHARED;
	return size ? size + OWN_MARGIN_FIXED : 0;
}

void thread_stats_raise(struct thread_stats *stats, size_t needed);

/*
 * For the owner, after each request. This has no loop and no system call, and
 * yet it keeps the file right, for a process that is killed. Returns whether
 * the figure rose.
 */
static inline bool thread_stats_note(struct thread_stats *stats,
				     const struct own_pool *own)
{
	size_t needed = own_needed(own) + stats->unmeasured;

	if (likely(needed <= stats->needed))
		return false;
	thread_stats_raise(stats, needed);
	return true;
}

/* For the owner, after a call that has no bound, and may be a @breach. */
void thread_stats_update(struct thread_stats *stats, bool breach);

/* The callers of these take turns. */

/* NULL if it cannot be mapped. */
struct thread_stats *thread_stats_begin(void);

/* Also brings the line into the file. */
void thread_stats_describe(struct thread_stats *stats, const char *name,
			   ptrdiff_t given);

void thread_stats_end(struct thread_stats *stats);

/* In a forked child: forgets the parent's lines. @kept may be NULL. */
void thread_stats_restart(struct thread_stats *kept);

/* At exit, while threads may still run. */
void thread_stats_finish(void);

#endif
