/* SPDX-License-Identifier: MIT */
/*
 * The calls of an owner that have no bound. A request that its pool cannot hold
 * goes to the shared heap, and is a breach. And all calls come here while the
 * pool is watched, which it is for one of three reasons:
 *
 * - Checked mode guards its blocks.
 * - It is a forked child's, and has not been locked again yet.
 * - Under TLSF_STATS it has grown beyond its size, to find the size that would
 *   have been enough. A pool that only measures does so from the start. Each
 *   block out there has a twin in the shared heap, so that the figures and the
 *   limit of that heap come out as in a run that does not measure.
 */
#ifndef PRELOAD_OUTGROWN_H
#define PRELOAD_OUTGROWN_H

#include "blocks/own.h"

void *outgrown_alloc(struct own_pool *own, size_t size, size_t align,
		     bool zeroed);
void *outgrown_resize(struct own_pool *own, void *ptr, size_t size);
void outgrown_free(struct own_pool *own, void *ptr);

#endif
