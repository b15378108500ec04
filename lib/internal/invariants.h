/* SPDX-License-Identifier: MIT */
/* The invariant checker, for the library's own use. */
#ifndef TLSF_INVARIANTS_H
#define TLSF_INVARIANTS_H

#include "area.h"
#include "guards.h"

/*
 * tlsf_pool_check() under the caller's lock, which reports nothing. On damage
 * it stores the report to make in @fault.
 */
enum tlsf_damage tlsf_pool_examine(const struct pool *pool,
				   struct fault *fault);

/*
 * The area in which the header and links of a block at this address can be
 * read, or NULL. Safe on a damaged pool.
 */
const struct area *tlsf_area_of_block(const struct pool *pool,
				      const struct block *block);

/* Whether a block of @area has a size that it could have. */
static inline bool area_fits_block(const struct area *area,
				   const struct block *block)
{
	size_t size = block_size(block);

	return size >= BLOCK_MIN && !(size % BLOCK_ALIGN) &&
	       size <= block_distance(block, area);
}

#endif
