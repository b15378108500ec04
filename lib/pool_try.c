// SPDX-License-Identifier: MIT
/* The one copy of the core's allocation that the heaps and the ports share. */
#include "internal/serve.h"

FLATTENED void *tlsf_try_alloc(size_t size, struct pool *pool)
{
	if (unlikely(pool_needs_ops(pool)))
		return pool_refuse(pool);
	return pool_alloc(pool, size);
}

void *tlsf_try_alloc_aligned(size_t size, struct pool *pool, size_t align)
{
	if (align <= BLOCK_ALIGN || unlikely(pool_needs_ops(pool)))
		return tlsf_try_alloc(size, pool);
	return tlsf_alloc_aligned(pool, size, align);
}

void *tlsf_try_alloc_max_aligned(size_t size, struct pool *pool)
{
	if (_Alignof(max_align_t) <= BLOCK_ALIGN)
		return tlsf_try_alloc(size, pool);
	return tlsf_try_alloc_aligned(size, pool, _Alignof(max_align_t));
}
