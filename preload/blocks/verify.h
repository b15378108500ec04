/* SPDX-License-Identifier: MIT */
/*
 * The checks that the core asks for before it follows a link or a footer. A
 * pool's blocks lie just after it, so a sound link points there.
 */
#ifndef PRELOAD_VERIFY_H
#define PRELOAD_VERIFY_H

#include "marks.h"

#include "core/lists.h"

/* The bytes from @pool to the end of its blocks. The includer defines this. */
static inline size_t pool_span(const struct pool *pool);

static inline bool is_inside(const struct pool *pool, const void *link)
{
	return !((uintptr_t)link % WORD) &&
	       block_distance(pool, link) < pool_span(pool);
}

static inline void pool_verify_links(struct pool *pool, struct block *block)
{
	struct block *next = block->next;
	struct block **pprev = block->pprev;

	if (unlikely(!is_inside(pool, pprev) || *pprev != block ||
		     (next != &pool->sentinel &&
		      (!is_inside(pool, &next->pprev) ||
		       next->pprev != &block->next))))
		tlsf_report_misuse(TLSF_BAD_LINK, block_object(block), 0);
}

static inline void pool_verify_prev(struct pool *pool, struct block *block)
{
	const struct block *prev = block_prev(block);

	if (unlikely(!is_inside(pool, block_header(prev)) ||
		     block_free_size(prev) != *block_prev_footer(block)))
		tlsf_report_misuse(TLSF_BAD_HEADER, block_object(block), 0);
}

#endif
