/* SPDX-License-Identifier: MIT */
/* Making resident all that a call inside the reserve can touch. */
#ifndef PRELOAD_LOCK_H
#define PRELOAD_LOCK_H

#include "os/base.h"

/*
 * Faults in and locks the pinned pages, their records and the allocator itself.
 * Returns 0, or the errno value of a refused lock. Counts the @bytes to lock.
 */
int lock_reserve(size_t *bytes);

/* Gives write access back to the same, after a fork has taken it away. */
void lock_refresh(void);

#endif
