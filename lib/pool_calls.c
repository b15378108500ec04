// SPDX-License-Identifier: MIT
/* The calls on one block. A plain pool goes straight to the core. */
#include "internal/serve.h"

const struct pool_ops *tlsf_judging_ops;

COLD void tlsf_misuse_report(const struct pool *pool, enum tlsf_misuse kind,
			     void *ptr, size_t size)
{
	const struct hooks *hooks = pool ? pool_hooks(pool) : NULL;

	if (!hooks || !hooks->misused)
		platform_misuse(kind, ptr, size);
	watch_unmute();
	hooks->misused(kind, ptr, size, hooks->misused_context);
	watch_mute();
}

/* The ops refuse another process's pool, which keeps that call out of here. */
ALWAYS_INLINE const struct pool_ops *ops_of(const struct pool *pool,
					    const struct hooks *hooks)
{
	return unlikely(pool_is_foreign(pool)) ? &tlsf_hooked_ops : hooks->ops;
}

HOT_INLINE void *pool_malloc(size_t size, void *handle)
{
	struct pool *pool = pool_of(handle);
	const struct hooks *hooks = pool_hooks_unverified(pool);

	if (unlikely(hooks))
		return ops_of(pool, hooks)->alloc(handle, size, 0, NULL);
	return pool_alloc(pool, size);
}

EXPORT FLATTENED void *malloc_ex(size_t size, void *pool)
{
	RECORD_REQUEST(malloc_ex(size, pool), .kind = RECORD_MALLOC,
		       .size = size, .pool = pool);
	return pool_malloc(size, pool);
}

EXPORT FLATTENED void free_ex(void *ptr, void *handle)
{
	struct pool *pool = pool_of(handle);
	const struct hooks *hooks = pool_hooks_unverified(pool);

	if (unlikely(!ptr))
		return;
	if (TLSF_TRACE)
		tlsf_trace_note(RECORD_FREE, handle, ptr, 0);
	if (unlikely(hooks))
		ops_of(pool, hooks)->free(handle, ptr, NULL);
	else if (unlikely(!(*block_header(ptr) & BLOCK_USED)))
		tlsf_misuse_report(pool, TLSF_DOUBLE_FREE, ptr, 0);
	else
		pool_free(pool, ptr);
}

EXPORT void *calloc_ex(size_t n, size_t size, void *pool)
{
	RECORD_REQUEST(calloc_ex(n, size, pool), .kind = RECORD_CALLOC,
		       .size = product_or_max(n, size), .pool = pool);
	size_t bytes;

	if (!calloc_bytes(n, size, &bytes))
		return NULL;
	return zeroed(pool_malloc(bytes, pool), bytes);
}

struct block *tlsf_alloc_aligned(struct pool *pool, size_t request,
				 size_t align)
{
	if (align >= BLOCK_LIMIT || request > REQUEST_MAX - align_slack(align))
		return pool_refuse(pool);
	return pool_alloc_aligned(pool, block_size_for(request), align, 0);
}

EXPORT void *memalign_ex(size_t align, size_t size, void *handle)
{
	RECORD_REQUEST(memalign_ex(align, size, handle),
		       .kind = RECORD_MEMALIGN, .size = size, .align = align,
		       .pool = handle);
	struct pool *pool = pool_of(handle);
	const struct hooks *hooks = pool_hooks_unverified(pool);

	if (unlikely(!is_power_of_two(align)))
		return NULL;
	if (unlikely(hooks))
		return ops_of(pool, hooks)->alloc(handle, size, align, NULL);
	if (align <= BLOCK_ALIGN)
		return malloc_ex(size, handle);
	return tlsf_alloc_aligned(pool, size, align);
}

HOT_INLINE void *pool_realloc(void *ptr, size_t align, size_t size,
			      void *handle)
{
	struct call call = { .pool = pool_of(handle) };
	const struct hooks *hooks = pool_hooks_unverified(call.pool);

	if (!ptr)
		return memalign_ex(align, size, handle);
	if (unlikely(!size)) {
		free_ex(ptr, handle);
		return NULL;
	}
	if (unlikely(hooks))
		return ops_of(call.pool, hooks)
			->realloc(handle, ptr, size, align, NULL);
	return serve_realloc(&call, ptr, size, align, NULL);
}

EXPORT void *realloc_ex(void *ptr, size_t size, void *pool)
{
	RECORD_REQUEST(realloc_ex(ptr, size, pool), .kind = RECORD_REALLOC,
		       .old = ptr, .size = size, .pool = pool);
	return pool_realloc(ptr, 1, size, pool);
}

EXPORT void *realloc_aligned_ex(void *ptr, size_t align, size_t size,
				void *pool)
{
	RECORD_REQUEST(realloc_aligned_ex(ptr, align, size, pool),
		       .kind = RECORD_REALLOC_ALIGNED, .old = ptr, .size = size,
		       .align = align, .pool = pool);
	if (!is_power_of_two(align))
		return NULL;
	return pool_realloc(ptr, align, size, pool);
}

EXPORT size_t malloc_usable_size_ex(void *ptr, void *pool)
{
	const struct pool_ops *judge = judging_ops();

	(void)pool;
	if (!ptr)
		return 0;
	if (unlikely(judge) && (headers_are_hidden() || !block_is_used(ptr)))
		return judge->usable(ptr);
	return block_is_used(ptr) ? block_usable(ptr) : 0;
}
