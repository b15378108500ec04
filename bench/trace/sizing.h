/* SPDX-License-Identifier: MIT */
/*
 * Finds pool sizes by replaying. Where blocks land depends on the pool's size,
 * so a script that fits in one size can fail in a larger one. Every size
 * returned has itself been replayed; 0 means that none was found.
 */
#ifndef TRACE_SIZING_H
#define TRACE_SIZING_H

#include "replay.h"

#define STEADY_CHECKS 16
#define STEADY_PERCENT 25

/* The largest pool that can be tried. */
size_t size_limit(const struct contender *contender);

/* Any size that serves, trying @first and then ever larger ones. */
size_t size_serving(struct stage *stage, const struct contender *contender,
		    uint64_t first);

/* Serves, where a size 0.1% (at least 16 bytes) lower does not. */
size_t size_smallest(struct stage *stage, const struct contender *contender);

/*
 * The first size found from @smallest on that serves, as do STEADY_CHECKS more
 * up to STEADY_PERCENT above it, which lie closest together near it.
 */
size_t size_steady(struct stage *stage, const struct contender *contender,
		   size_t smallest);

/* Whether size_steady() also tries its answer at every misalignment. */
bool size_suits_any_address(const struct script *script,
			    const struct contender *contender);

/* Why no size was found, to follow the contender's name. */
const char *size_obstacle(const struct contender *contender);

#endif
