/* SPDX-License-Identifier: MIT */
/*
 * Counts the instructions of single calls to the preload, for its test cases,
 * and fails a case whose call takes more than tlsf-bound(7) allows.
 *
 * With the argument "trace", a case also prints each call for loop-bound:
 *
 *   ROW|CALL|1 if there have been threads|ADDRESS ADDRESS ...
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

void *meter_malloc(const char *row, size_t size);

/* Returns the instructions that it took. */
unsigned long meter_free(const char *row, void *block);

/* Calls @work from a signal handler, at instruction @step of the next call. */
void meter_interrupt(unsigned long step, void (*work)(void));

#endif
