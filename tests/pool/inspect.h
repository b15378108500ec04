/* SPDX-License-Identifier: MIT */
/* Questions that the tests ask of a pool, all through the public API. */
#ifndef TESTS_POOL_INSPECT_H
#define TESTS_POOL_INSPECT_H

#include <string.h>
#include <tlsf.h>

#include "../support/tap.h"
#include "payload.h"

#define REFUSED ((size_t)-1)
#define HEADER sizeof(size_t)
#define SIZE_BITS (8 * sizeof(size_t))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static inline bool is_intact(void *pool)
{
	return tlsf_pool_check(pool) == TLSF_INTACT;
}

static inline bool is_within(const void *ptr, const void *start, size_t size)
{
	return (uintptr_t)ptr - (uintptr_t)start < size;
}

static inline struct tlsf_stats stats_of(void *pool)
{
	struct tlsf_stats stats;

	tlsf_pool_stats(pool, &stats);
	return stats;
}

static inline int count_free(void *ptr, size_t size, int used, void *count)
{
	(void)ptr;
	(void)size;
	*(size_t *)count += !used;
	return 0;
}

static inline size_t free_blocks(void *pool)
{
	size_t count = 0;

	tlsf_pool_walk(pool, count_free, &count);
	return count;
}

static inline int digest_block(void *ptr, size_t size, int used, void *context)
{
	size_t *digest = context;

	*digest = (*digest * 31 + (uintptr_t)ptr) * 31 + size * 2 + !!used;
	return 0;
}

/* A digest of the block map of an intact pool. */
static inline size_t layout_of(void *pool)
{
	size_t digest = get_used_size(pool);

	require(is_intact(pool));
	tlsf_pool_walk(pool, digest_block, &digest);
	return digest;
}

/* Takes all the free memory there is. */
static inline void exhaust(void *pool)
{
	size_t largest;

	while ((largest = tlsf_pool_largest(pool)))
		require(malloc_ex(largest, pool));
}

/* tlsf_pool_largest() can be had and written to, and one byte more cannot. */
static inline void require_largest_exact(void *pool)
{
	size_t largest = tlsf_pool_largest(pool);
	unsigned char *block;

	require(largest && !malloc_ex(largest + 1, pool));
	block = malloc_ex(largest, pool);
	require(block);
	block[0] = 0xff;
	block[largest - 1] = 0xff;
	require(is_intact(pool));
	free_ex(block, pool);
	require(is_intact(pool));
}

#endif
