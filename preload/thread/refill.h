/* SPDX-License-Identifier: MIT */
/* Allocating where the bin cannot serve. */
#ifndef PRELOAD_REFILL_H
#define PRELOAD_REFILL_H

#include "cache.h"

/* Serves any request, and refills its bin if it has one. NULL on failure. */
void *refill_alloc(struct cache *cache, const struct request *request);

/* For a last try, with or without a cache: any slab object that will do. */
void *refill_scavenge(const struct request *request);

#endif
