/* SPDX-License-Identifier: MIT */
/* What the stopwatch module does before and after a real-time thread's call. */
#ifndef COMPARE_REALTIME_H
#define COMPARE_REALTIME_H

#include "records.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* What a thread last learned of its policy, and for how long that holds. */
struct known_policy {
	uint64_t until_ns;
	unsigned int changes;
	bool is_realtime;
};

extern HIDDEN THREAD_LOCAL struct known_policy known_policy;

/* Makes no system call, as every thread runs it. Needs records_file. */
static inline bool realtime_policy_is_stale(uint64_t now_ns)
{
	return now_ns >= known_policy.until_ns ||
	       known_policy.changes !=
		       __atomic_load_n(&records_file->changes_begun,
				       __ATOMIC_RELAXED);
}

/* If the thread is real-time, starts to count its faults and sleeps. */
HIDDEN bool realtime_begin(uint64_t now_ns);

/* Stops counting, and adds the call to the thread's record. */
HIDDEN void realtime_end(enum call call, uint64_t ns);

#endif
