/* SPDX-License-Identifier: MIT */
/*
 * Single-steps threads through their whole lives in the allocator, from the
 * first call to the last destructor, with calls of every kind in between.
 */
#ifndef TESTS_PRELOAD_LIFE_H
#define TESTS_PRELOAD_LIFE_H

#include "case.h"

#define LIFE_STACK_SIZE (128 * KIB)

/* More than an allocator serves before it gives a thread a cache. */
#define FIRST_CALLS 40

/* Large enough for a mapping of its own. */
#define HUGE_SIZE (70 * MIB)

/*
 * A block with a stamp at each end, or none if @block is NULL. The rest stays
 * untouched, so that a fork has few pages to copy.
 */
struct holding {
	char *block;
	size_t size;
};

void holding_set(struct holding *holding, void *block, size_t size);
void holding_check(const struct holding *holding);

/* Checks the block, if there is one, and frees it. */
void holding_free(struct holding *holding);

/*
 * What the stepped threads hold. While one is stopped, every block here is
 * whole and none is being freed or resized, so a child may take them over.
 */
extern struct holding life_holdings[1024];

/* The stepped threads run on this stack, one after the other. */
extern char life_stack[LIFE_STACK_SIZE];

/* Runs the threads, with the stops that step_init_stops() has set up. */
void life_run(void);

#endif
