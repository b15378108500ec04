/* SPDX-License-Identifier: MIT */
/*
 * Interrupts one thread inside the allocator. On x86 the trap flag does so
 * after every instruction; elsewhere a timer does, wherever it happens to.
 */
#ifndef TESTS_PRELOAD_STEP_H
#define TESTS_PRELOAD_STEP_H

#include "traffic.h"

#define NO_STEPPING "single steps take x86's trap flag"

/*
 * Between step(true) and step(false), a signal handler calls @visit with the
 * address of each instruction. Skips the case where that cannot be done.
 * A thread that has called this keeps its @visit, and others use the latest.
 */
void step_init(void (*visit)(uintptr_t address));
void step(bool on);

/* The stack pointer at the instruction that is being visited. */
uintptr_t step_stack(void);

/* From now on, libc's memset(), memcpy() and memmove() are not visited. */
void step_over_bulk_work(void);

/*
 * As step_init(), but calls @stop only in the code of the object that malloc
 * comes from, with the offset into it, which suits addr2line. An instruction
 * is a stop on its 1st, 2nd, 4th, 8th... visit, @times in all, so that later
 * stops find the heap in other states. If @stop returns false, that has the
 * effect of step(false).
 */
void step_init_stops(unsigned int times, bool (*stop)(size_t offset));
unsigned int stops_made(void);

/*
 * Runs @steps of @traffic, calling @stop from a signal handler the first
 * @times that each instruction is reached. If @stop returns false, the rest
 * runs undisturbed.
 */
void stop_everywhere(struct traffic *traffic, unsigned int steps,
		     unsigned int times, bool (*stop)(void));

#endif
