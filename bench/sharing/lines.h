/* SPDX-License-Identifier: MIT */
/* Counts the cache lines that a thread writes after another has had them. */
#ifndef BENCH_LINES_H
#define BENCH_LINES_H

#include <stddef.h>

/* Names the calling thread, from 1 up. Only one such thread runs at a time. */
void lines_enter(unsigned int thread);

/* The program's own write: it takes the line, but is not counted. */
void lines_take(const void *address);

/* The allocator's writes so far, to lines that had to come from elsewhere. */
size_t lines_moved(void);

#endif
