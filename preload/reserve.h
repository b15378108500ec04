/* SPDX-License-Identifier: MIT */
/*
 * Real-time mode: memory that is mapped, faulted in and locked ahead of need.
 *
 * A forked child inherits the pages, but neither the lock nor their write
 * access. Its reserve lies dormant, so that one that execs or sleeps pays
 * nothing, and wakes if it goes on allocating.
 */
#ifndef PRELOAD_RESERVE_H
#define PRELOAD_RESERVE_H

#include "os/base.h"

struct reserve_result {
	int error;
	bool in_effect;	   /* With an error: only the lock was refused. */
	size_t lock_bytes; /* What ulimit -l has to allow. */
};

struct reserve_result reserve_set(size_t size, size_t limit);

/* As the settings ask. Stops the program if the reserve cannot be had. */
void reserve_start(void);

/* Not from within malloc, where libc may hold the lock that this takes. */
void reserve_watch_forks(void);

/* How often the heap has mapped more, beyond any reserve. */
size_t reserve_growths(void);

/* What a dormant reserve still waits for, in bytes. */
extern HIDDEN size_t reserve_slumber;

static inline bool reserve_is_dormant(void)
{
	return peek(reserve_slumber);
}

/* Returns whether this call, for @size bytes, has woken the reserve. */
bool reserve_note_dormant_call(size_t size);

#endif
