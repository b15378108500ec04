// SPDX-License-Identifier: MIT
/*
 * The calls that take no pool. Their blocks end in the handle of their pool,
 * since a list of pools would dangle when a caller drops a buffer without
 * destroying it. A block without that word is the default pool's.
 */
#include "internal/serve.h"

static void *default_pool;

static void *default_get(void)
{
	return __atomic_load_n(&default_pool, __ATOMIC_ACQUIRE);
}

EXPORT void *tlsf_pool_set_default(void *pool)
{
	unsigned long state = platform_lock();
	void *before = default_get();

	__atomic_store_n(&default_pool, pool, __ATOMIC_RELEASE);
	platform_unlock(state);
	return before;
}

EXPORT size_t init_memory_pool(size_t size, void *pool)
{
	size_t largest = tlsf_pool_init(pool, size);

	if (largest != (size_t)-1)
		tlsf_pool_set_default(pool);
	return largest;
}

EXPORT void destroy_memory_pool(void *handle)
{
	struct pool *pool = pool_of(handle);
	unsigned long state;

	if (!handle)
		return;
	watch_mute();
	if (hooks_checks(pool_hooks(pool)))
		pool->hooks->checks->destroy(handle);
	state = platform_lock();
	watch(pool_destroyed, pool);
	if (platform_unmap_areas(pool) && default_get() == handle)
		__atomic_store_n(&default_pool, NULL, __ATOMIC_RELEASE);
	platform_unlock(state);
	watch_unmute();
}

/* For a pool known to be plain: the hooks fall away at compile time. */
HOT_INLINE struct call plain_call_begin(void *handle)
{
	return (struct call){ pool_of(handle), NULL, CALL_DEFAULT,
			      platform_lock() };
}

EXPORT void *tlsf_malloc(size_t size)
{
	void *handle = default_get();
	const struct hooks *hooks;
	struct call call;

	if (!handle)
		handle = platform_fallback_pool();
	if (unlikely(!handle))
		return NULL;
	hooks = pool_hooks(pool_of(handle));
	if (hooks)
		return hooks->ops->alloc(handle, size, 0, CALL_DEFAULT);
	call = plain_call_begin(handle);
	return serve_alloc(&call, size, 0, handle);
}

EXPORT void *tlsf_calloc(size_t n, size_t size)
{
	size_t bytes;

	if (!calloc_bytes(n, size, &bytes))
		return NULL;
	return zeroed(tlsf_malloc(bytes), bytes);
}

/* The handle of @block's pool. Stops the program if it has none. */
HOT_INLINE void *handle_of(struct block *block, enum tlsf_misuse freed_kind)
{
	size_t word = block_word(block);
	void *handle;

	if (likely(word & BLOCK_USED && word & BLOCK_OWNED))
		return block_owner(block);
	handle = default_get();
	if (!handle)
		platform_misuse(word & BLOCK_USED ? TLSF_BAD_POINTER :
						    freed_kind,
				block, 0);
	return handle;
}

/* The same, once headers are not to be trusted. */
static COLD void *handle_by_detour(void *ptr, enum tlsf_misuse freed_kind)
{
	void *current = default_get();
	void *handle = tlsf_detour->handle_of(
		ptr, current ? current : platform_fallback_in_use(),
		freed_kind);

	if (!handle)
		platform_misuse(TLSF_BAD_POINTER, ptr, 0);
	return handle;
}

EXPORT void tlsf_free(void *ptr)
{
	const struct hooks *hooks;
	struct call call;
	void *handle;

	if (!is_null_or_detoured(ptr))
		handle = handle_of(ptr, TLSF_DOUBLE_FREE);
	else if (ptr)
		handle = handle_by_detour(ptr, TLSF_DOUBLE_FREE);
	else
		return;
	hooks = pool_hooks(pool_of(handle));
	if (hooks) {
		hooks->ops->free(handle, ptr, CALL_DEFAULT);
		return;
	}
	call = plain_call_begin(handle);
	serve_free(&call, ptr);
}

HOT_INLINE void *realloc_in(void *handle, void *ptr, size_t size)
{
	const struct hooks *hooks = pool_hooks(pool_of(handle));
	struct call call;

	if (hooks)
		return hooks->ops->realloc(handle, ptr, size, 0, CALL_DEFAULT);
	call = plain_call_begin(handle);
	return serve_realloc(&call, ptr, size, 0, handle);
}

static NOINLINE void *realloc_unusual(void *ptr, size_t size)
{
	if (!ptr)
		return tlsf_malloc(size);
	if (size)
		return realloc_in(
			handle_by_detour(ptr, TLSF_REALLOC_AFTER_FREE), ptr,
			size);
	tlsf_free(ptr);
	return NULL;
}

EXPORT void *tlsf_realloc(void *ptr, size_t size)
{
	if (is_null_or_detoured(ptr) || unlikely(!size))
		return realloc_unusual(ptr, size);
	return realloc_in(handle_of(ptr, TLSF_REALLOC_AFTER_FREE), ptr, size);
}
