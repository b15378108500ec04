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
	unsigned long state = platform_lock(NULL);
	void *before = default_get();

	__atomic_store_n(&default_pool, pool, __ATOMIC_RELEASE);
	platform_unlock(NULL, state);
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
	const struct hooks *hooks;
	unsigned long state;

	if (!handle)
		return;
	watch_mute();
	hooks = pool_hooks(pool);
	if (hooks && hooks->ops->destroy)
		hooks->ops->destroy(handle);
	state = platform_lock(NULL);
	if (platform_unmap_areas(pool) && default_get() == handle)
		__atomic_store_n(&default_pool, NULL, __ATOMIC_RELEASE);
	platform_unlock(NULL, state);
	watch_unmute();
}

/*
 * Begins @call and returns NULL, or else returns the ops that have to serve.
 * The lock is a constant here, so it is inlined.
 */
HOT_INLINE const struct pool_ops *default_begin(struct call *call, void *handle)
{
	struct pool *pool = pool_of(handle);
	const struct hooks *hooks = pool_hooks(pool);

	*call = (struct call){ pool, hooks_served_inline(pool, hooks),
			       &default_entrance.lock, 0 };
	if (hooks && (!call->hooks || hooks->lock.take))
		return hooks->ops;
	call_lock(call);
	return NULL;
}

EXPORT void *tlsf_malloc(size_t size)
{
	RECORD_REQUEST(tlsf_malloc(size), .kind = RECORD_DEFAULT_MALLOC,
		       .size = size, .pool = default_get(), .heap = -1);
	void *handle = default_get();
	const struct pool_ops *ops;
	struct call call;

	if (!handle)
		handle = platform_fallback_pool();
	if (unlikely(!handle))
		return NULL;
	ops = default_begin(&call, handle);
	if (ops)
		return ops->alloc(handle, size, 0, &default_entrance);
	return serve_alloc(&call, size, 0, handle);
}

EXPORT void *tlsf_calloc(size_t n, size_t size)
{
	RECORD_REQUEST(tlsf_calloc(n, size), .kind = RECORD_DEFAULT_CALLOC,
		       .size = product_or_max(n, size), .pool = default_get(),
		       .heap = -1);
	size_t bytes;

	if (!calloc_bytes(n, size, &bytes))
		return NULL;
	return zeroed(tlsf_malloc(bytes), bytes);
}

HOT_INLINE bool block_names_its_pool(const struct block *block)
{
	size_t word = block_word(block);

	return word & BLOCK_USED && word & BLOCK_OWNED;
}

/* A checked default pool trusts no header. Others leave that to the rest. */
static NOINLINE void *handle_judged(void *ptr, enum tlsf_misuse freed_kind)
{
	void *handle = default_get();

	if (!handle)
		handle = platform_fallback_in_use();
	if (!headers_are_hidden() &&
	    !(handle && hooks_are_checked(pool_hooks(pool_of(handle)))) &&
	    block_names_its_pool(ptr))
		return block_owner(ptr);
	handle = judging_ops()->handle_of(ptr, handle, freed_kind);
	if (!handle)
		platform_misuse(TLSF_BAD_POINTER, ptr, 0);
	return handle;
}

/* The handle of @block's pool. Stops the program if it has none. */
HOT_INLINE void *handle_of(struct block *block, enum tlsf_misuse freed_kind)
{
	void *handle;

	if (unlikely(judging_ops()))
		return handle_judged(block, freed_kind);
	if (likely(block_names_its_pool(block)))
		return block_owner(block);
	handle = default_get();
	if (!handle)
		platform_misuse(block_is_used(block) ? TLSF_BAD_POINTER :
						       freed_kind,
				block, 0);
	return handle;
}

EXPORT void tlsf_free(void *ptr)
{
	const struct pool_ops *ops;
	struct call call;
	void *handle;

	if (unlikely(!ptr))
		return;
	handle = handle_of(ptr, TLSF_DOUBLE_FREE);
	if (TLSF_TRACE)
		tlsf_trace_note(RECORD_DEFAULT_FREE, handle, ptr, 0);
	ops = default_begin(&call, handle);
	if (ops)
		ops->free(handle, ptr, &default_entrance);
	else
		serve_free(&call, ptr);
}

EXPORT void *tlsf_realloc(void *ptr, size_t size)
{
	RECORD_REQUEST(tlsf_realloc(ptr, size), .kind = RECORD_DEFAULT_REALLOC,
		       .old = ptr, .size = size, .pool = default_get(),
		       .heap = -1);
	const struct pool_ops *ops;
	struct call call;
	void *handle;

	if (unlikely(!ptr))
		return tlsf_malloc(size);
	if (unlikely(!size)) {
		tlsf_free(ptr);
		return NULL;
	}
	handle = handle_of(ptr, TLSF_REALLOC_AFTER_FREE);
	ops = default_begin(&call, handle);
	if (ops)
		return ops->realloc(handle, ptr, size, 0, &default_entrance);
	return serve_realloc(&call, ptr, size, 0, handle);
}
