/* SPDX-License-Identifier: MIT */
/*
 * Random calls on a table of blocks that any number of threads may share
 * without a lock. Every block is checked before it is resized or freed.
 */
#ifndef TESTS_PRELOAD_TRAFFIC_H
#define TESTS_PRELOAD_TRAFFIC_H

#include "case.h"

/**
 * struct traffic - Blocks, and how to replace them.
 * @slots: A block or NULL in each.
 * @count: Number of slots.
 * @size_bits: Sizes stay below 2 to this power.
 * @may_fail: ENOMEM is an acceptable answer.
 */
struct traffic {
	struct parcel *_Atomic *slots;
	unsigned int count;
	unsigned int size_bits;
	bool may_fail;
};

/* If set, is told when this thread enters and leaves the allocator. */
extern _Thread_local void (*traffic_watcher)(bool inside);

/* The function that the watcher is being told of. */
extern _Thread_local void *traffic_callee;

struct traffic traffic_create(unsigned int count, unsigned int size_bits);
void traffic_run(struct traffic *traffic, uint64_t seed, unsigned int steps);
void traffic_clear(struct traffic *traffic);

#endif
