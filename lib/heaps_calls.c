// SPDX-License-Identifier: MIT
/* The calls of <tlsf/heap.h> on one block, and their long ways. */
#include "internal/heaps_table.h"
#include "internal/serve.h"

/* The first try was counted as a failure, but only the last one is. */
void *tlsf_heap_alloc_rest(const struct heap *heap, size_t size, size_t align,
			   unsigned long state)
{
	struct pool *pool = heap->pool;
	const struct hooks *hooks = pool ? pool_hooks(pool) : NULL;

	if (hooks)
		pool->failures--;
	heaps_unlock(state);
	return hooks ? hooks->ops->alloc(pool, size, align,
					 &tlsf_heaps_entrance) :
		       NULL;
}

EXPORT void *tlsf_heap_malloc(int index, size_t size)
{
	RECORD_REQUEST(tlsf_heap_malloc(index, size), .kind = RECORD_MALLOC,
		       .size = size, .heap = index);
	if (unlikely(!index_is_possible(index)))
		return NULL;
	return heap_alloc(&tlsf_heaps[index], size, 1);
}

EXPORT void *tlsf_heap_calloc(int index, size_t n, size_t size)
{
	RECORD_REQUEST(tlsf_heap_calloc(index, n, size), .kind = RECORD_CALLOC,
		       .size = product_or_max(n, size), .heap = index);
	size_t bytes;

	if (!calloc_bytes(n, size, &bytes))
		return NULL;
	return zeroed(tlsf_heap_malloc(index, bytes), bytes);
}

void *tlsf_heap_memalign(int index, size_t align, size_t size)
{
	RECORD_REQUEST(tlsf_heap_memalign(index, align, size),
		       .kind = RECORD_MEMALIGN, .size = size, .align = align,
		       .heap = index);
	if (!index_is_possible(index) || !is_power_of_two(align))
		return NULL;
	return heap_alloc(&tlsf_heaps[index], size, align);
}

ALWAYS_INLINE bool heap_is_home_of(const struct heap *heap, const void *ptr)
{
	return (uintptr_t)ptr - (uintptr_t)heap->pool < heap->home;
}

/* A heap that has a home shares none of its areas. Memcheck hides them. */
ALWAYS_INLINE bool heap_surely_holds(const struct heap *heap, const void *ptr)
{
	return likely(heap_is_home_of(heap, ptr)) ||
	       (heap->home && !watching() &&
		tlsf_area_holding(heap->pool, ptr));
}

/* Under the lock. If no heap holds @ptr, unlocks, reports it and gives NULL. */
static NOINLINE struct pool *pool_holding(void *ptr, unsigned long state)
{
	struct pool *pool, *first = tlsf_heaps->pool;

	watch_mute();
	pool = tlsf_heap_pool_around(ptr);
	if (unlikely(!pool)) {
		heaps_unlock(state);
		tlsf_misuse_report(first, TLSF_BAD_POINTER, ptr, 0);
	}
	watch_unmute();
	return pool;
}

/* The same for a block that is about to go: ends the heaps that live in it. */
static NOINLINE struct pool *pool_losing(void *ptr, unsigned long state,
					 struct pool **ended)
{
	struct pool *pool = pool_holding(ptr, state);

	if (pool && unlikely(tlsf_heaps_end_within))
		tlsf_heaps_end_within(ptr, ended);
	return pool;
}

static COLD void free_by_ops(void *ptr, unsigned long state, struct pool *pool)
{
	const struct hooks *hooks = pool_hooks(pool);

	heaps_unlock(state);
	if (hooks)
		hooks->ops->free(pool, ptr, &tlsf_heaps_entrance);
	else
		tlsf_misuse_report(pool, TLSF_DOUBLE_FREE, ptr, 0);
}

FLATTENED void tlsf_heap_free_locked(void *ptr, unsigned long state,
				     const struct heap *heap)
{
	struct pool *pool = heap->pool;

	if (unlikely(!heap_surely_holds(heap, ptr))) {
		pool = pool_losing(ptr, state, NULL);
		if (!pool)
			return;
	}
	if (TLSF_TRACE)
		tlsf_trace_note(RECORD_FREE, pool, ptr, 0);
	if (unlikely(pool_needs_ops(pool) ||
		     !(*block_header(ptr) & BLOCK_USED))) {
		free_by_ops(ptr, state, pool);
		return;
	}
	pool_free(pool, ptr);
	heaps_unlock(state);
}

/* The index promises nothing, but is usually right, which saves a search. */
static inline const struct heap *heap_hinted(int index)
{
	return &tlsf_heaps[index_is_possible(index) ? index : 0];
}

EXPORT void tlsf_heap_free(int index, void *ptr)
{
	heap_release(heap_hinted(index), ptr);
}

/* Entered with the heaps' lock held, and releases it. */
ALWAYS_INLINE void *realloc_locked(struct pool *pool, void *ptr, size_t size,
				   unsigned long state)
{
	const struct hooks *hooks = pool_hooks(pool);
	struct call call = { pool, hooks_served_inline(pool, hooks),
			     &tlsf_heaps_entrance.lock, state };

	if (hooks == call.hooks)
		return serve_realloc(&call, ptr, size, 0, NULL);
	heaps_unlock(state);
	return hooks->ops->realloc(pool, ptr, size, 0, &tlsf_heaps_entrance);
}

/* A resize that fails leaves the block as it was, with the heaps in it. */
static COLD void heaps_revive(struct pool *const *ended)
{
	unsigned long state = heaps_lock();

	for (int index = 0; index < HEAPS_MAX; index++) {
		if (ended[index])
			tlsf_heaps[index].pool = ended[index];
	}
	heaps_unlock(state);
}

EXPORT void *tlsf_heap_realloc(int index, void *ptr, size_t size)
{
	RECORD_REQUEST(tlsf_heap_realloc(index, ptr, size),
		       .kind = RECORD_REALLOC, .old = ptr, .size = size,
		       .heap = index);
	const struct heap *heap = heap_hinted(index);
	struct pool *pool, *ended[HEAPS_MAX];
	unsigned long state;
	bool heaps_nest;

	if (!ptr)
		return tlsf_heap_malloc(index, size);
	if (!size) {
		tlsf_heap_free(index, ptr);
		return NULL;
	}
	state = heaps_lock();
	heaps_nest = tlsf_heaps_end_within;
	if (unlikely(heaps_nest))
		memset(ended, 0, sizeof(ended));
	pool = heap_surely_holds(heap, ptr) ? heap->pool :
					      pool_losing(ptr, state, ended);
	if (unlikely(!pool))
		return NULL;
	ptr = realloc_locked(pool, ptr, size, state);
	if (unlikely(!ptr && heaps_nest))
		heaps_revive(ended);
	return ptr;
}

size_t tlsf_heap_usable_size(void *ptr)
{
	unsigned long state;

	if (!ptr)
		return 0;
	state = heaps_lock();
	if (!heap_is_home_of(tlsf_heaps, ptr) && !pool_holding(ptr, state))
		return 0;
	heaps_unlock(state);
	return malloc_usable_size_ex(ptr, NULL);
}
