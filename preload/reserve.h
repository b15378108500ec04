/* SPDX-License-Identifier: MIT */
/* Real-time mode: memory that is mapped, faulted in and locked at the start. */
#ifndef PRELOAD_RESERVE_H
#define PRELOAD_RESERVE_H

#include "base.h"

extern HIDDEN bool reserve_whole;

/* Whether there is a reserve, and nothing has been mapped past it. */
static inline bool reserve_is_whole(void)
{
	return peek(reserve_whole);
}

/* Stops the program if the reserve cannot be had. */
void reserve_start(void);

/* Says so, the first time. */
void reserve_note_outgrown(void);

#endif
