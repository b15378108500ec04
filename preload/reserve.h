/* SPDX-License-Identifier: MIT */
/*
 * Real-time mode: memory that is mapped, faulted in and locked ahead of need.
 * In a forked child it lies dormant, and wakes if the child goes on allocating.
 */
#ifndef PRELOAD_RESERVE_H
#define PRELOAD_RESERVE_H

#include "lock.h"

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
