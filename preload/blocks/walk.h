/* SPDX-License-Identifier: MIT */
/* Going through the blocks of an area, or of a thread's own pool. */
#ifndef PRELOAD_WALK_H
#define PRELOAD_WALK_H

#include "marks.h"

/* From @block up to the marker at @end, as far as the headers are whole. */
static inline void
blocks_walk(struct block *block, const struct block *end,
	    void (*visit)(struct block *block, void *context), void *context)
{
	for (; block_size(block) >= BLOCK_MIN &&
	       !(block_size(block) % BLOCK_ALIGN) &&
	       block_size(block) <= block_distance(block, end);
	     block = block_next(block))
		visit(block, context);
}

/* The part of a free block that holds none of our words. */
static inline struct range block_hole(const struct block *block)
{
	return (struct range){ (uintptr_t)(block_object(block) + 1),
			       (uintptr_t)block_prev_footer(
				       block_next(block)) };
}

#endif
