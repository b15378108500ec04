/* SPDX-License-Identifier: MIT */
/*
 * What the faulty programs allocate from, and their main(). Each is run as
 * PROGRAM HEAP CASE, where HEAP is malloc, pool, checked, default or created.
 */
#ifndef TESTS_DEBUG_HEAP_H
#define TESTS_DEBUG_HEAP_H

#include <stddef.h>

struct fault_case {
	const char *name;
	void (*run)(void);
};

/* Each program's own, ended by a NULL name. */
extern const struct fault_case cases[];

/* Out of line, so that the compiler cannot see the mistakes and drop them. */
char *take(size_t size);
void give(void *ptr);
char *resize(void *ptr, size_t size);
void scribble(void *start, size_t size);

/* A live block of some other pool. */
char *take_elsewhere(size_t size);

/* Prints the address that the report must name, and returns it. */
char *victim(void *ptr);

#endif
