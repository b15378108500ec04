/* SPDX-License-Identifier: MIT */
/* The real-time threads of a run, merged by name and priority. */
#ifndef COMPARE_THREADS_H
#define COMPARE_THREADS_H

#include "../common/text.h"
#include "histogram.h"

struct thread_group {
	struct thread_record sum;
	unsigned int policies; /* a bit for each enum policy among them */
	bool is_rest; /* they had no records, so no name, policy or priority */
};

/* In the scheduler's order of precedence, then by name, and the rest last. */
struct thread_groups {
	struct thread_group *items;
	size_t count;
};

/* Reads the file of latency_attach(). The items are from malloc(). */
struct thread_groups threads_read(const char *path);

/* Merges @part into the group of its name and priority, or into a new one. */
void threads_add(struct thread_groups *groups, const struct thread_group *part);

/* The group with the name and priority of @like, or NULL. */
struct thread_group *threads_find(const struct thread_groups *groups,
				  const struct thread_group *like);

/* "SCHED_FIFO", or for a mixed group "SCHED_FIFO/SCHED_RR". */
struct label threads_policy(unsigned int policies);

enum call threads_worst_call(const struct thread_group *group);

#endif
