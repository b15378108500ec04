/* SPDX-License-Identifier: MIT */
/* Making resident all that a call inside a reserve can touch. */
#ifndef PRELOAD_LOCK_H
#define PRELOAD_LOCK_H

#include "os/base.h"

struct reserve_result {
	int error;
	bool in_effect;	   /* With an error: only the lock was refused. */
	size_t lock_bytes; /* What ulimit -l has to allow. */
};

/*
 * Faults in and locks the pinned pages, their records and the allocator itself.
 */
struct reserve_result lock_reserve(void);

/* The same for a thread's own @pool, and the @record of its owner. */
struct reserve_result lock_own_pool(struct range pool, struct range record);

/* These give write access back to the same, after a fork has taken it away. */
void lock_refresh(void);
void lock_refresh_own_pool(struct range pool, struct range record);

/* Names the remedy, once, if the lock for the @setting was refused. */
void lock_say_if_refused(const char *setting, struct reserve_result result);

/*
 * A forked child inherits the pages, but neither the lock nor their write
 * access. It gets those back once it has allocated this much, so that one which
 * execs or sleeps pays nothing. A call counts as at least its share.
 */
#define SLUMBER_BYTES MIB
#define SLUMBER_CALLS 1024

/* What is left of @slumber after a call for @size bytes. */
static inline size_t slumber_after(size_t slumber, size_t size)
{
	return excess(slumber, max_size(size, SLUMBER_BYTES / SLUMBER_CALLS));
}

#endif
