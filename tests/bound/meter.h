/* SPDX-License-Identifier: MIT */
/*
 * Counts the instructions of single calls to the preload, for its test cases,
 * and fails a case whose call takes too many. A call is counted from its entry
 * to its return, without libc's memset(), memcpy() and memmove(). Only one
 * thread may be counting at a time.
 */
#ifndef BOUND_METER_H
#define BOUND_METER_H

#include <stddef.h>

/* Rows of the manual's table. */
#define CACHED "Cached"
#define UP_TO_1_MIB "Up to 1 MiB"
#define UP_TO_32_MIB "1 to 32 MiB"
#define FIRST "First calls"
#define LAST_TRY "Last try"

/* Reads the manual under $top_srcdir. Skips the case if it cannot step. */
void meter_start(void);

/*
 * Counts the calling thread's next call of @function, and fails the case as
 * soon as that exceeds @limit. Starts the meter, if the case has not.
 */
void meter_begin(void *function, unsigned long limit);

/* Returns the count. Fails the case if the function was not called. */
unsigned long meter_end(void);

/*
 * Returns 1 if the preload is optimised 64-bit code, and otherwise the factor
 * by which to widen a limit. Starts the meter, if the case has not.
 */
unsigned int meter_room(void);

/* These two make a call, and hold it to @row of the manual's table. */
void *meter_malloc(const char *row, size_t size);

/* Returns the instructions that it took. */
unsigned long meter_free(const char *row, void *block);

/* Calls @work from a signal handler, at instruction @step of the next call. */
void meter_interrupt(unsigned long step, void (*work)(void));

#endif
