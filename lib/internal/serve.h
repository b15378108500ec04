/* SPDX-License-Identifier: MIT */
/*
 * What a request goes through around the core: locking, deferred frees, growth,
 * owner words, copying. Where a call's hooks and lock are known at compile
 * time, the steps that it does not need fall away.
 */
#ifndef TLSF_SERVE_H
#define TLSF_SERVE_H

#include <string.h>

#include "../core/core.h"
#include "../core/deferred.h"
#include "call.h"

/* More than one, so that a backlog shrinks while the program keeps calling. */
#define RECLAIMS_PER_CALL 2

/* pool_with_hooks.c, all under the lock */

size_t tlsf_reclaim(struct call *call, size_t most);

/* Adds an area that can serve the request, if the pool has a way to. */
static inline bool call_grow(const struct call *call, size_t request,
			     size_t align)
{
	return call->hooks->extend && call->hooks->extend(call, request, align);
}

/* Frees all that is deferred, then grows, until the request can be served. */
COLD struct block *tlsf_alloc_harder(struct call call, size_t request,
				     size_t align);

/* pool_calls.c: the one copy of the core's aligned allocation, for any size. */
struct block *tlsf_alloc_aligned(struct pool *pool, size_t request,
				 size_t align);

/*
 * The @hooks of @pool if what follows can serve them as its ops would, or NULL.
 * Firmware goes by the ops, so that only a call that sets a hook links its
 * code.
 */
HOT_INLINE const struct hooks *hooks_served_inline(const struct pool *pool,
						   const struct hooks *hooks)
{
	return PLATFORM_IS_ROOMY && !pool_needs_ops(pool) ? hooks : NULL;
}

/* The second word of a block in the deferred queue. Even, for I3. */
static inline struct block **deferred_mark(const struct block *block)
{
	return (struct block **)(~(uintptr_t)block * (uintptr_t)0x9e3779b4);
}

/* The largest request that the free blocks can serve, or 0. */
static inline size_t pool_largest_request(const struct pool *pool)
{
	const struct block *block = pool_largest(pool);
	size_t overhead = BLOCK_HEADER;

	if (hooks_are_checked(pool_hooks(pool)))
		overhead += guard_request(0, 0);
	return block ? max_size(block_free_size(block), overhead) - overhead :
		       0;
}

/* Counts a used block as free, but keeps it from the core for now. */
static inline void pool_hold(struct pool *pool, const struct block *block)
{
	pool->used -= block_size(block);
	pool->blocks--;
}

static inline void pool_free_held(struct pool *pool, struct block *block)
{
	pool->used += block_size(block);
	pool_release(pool, block, block_word(block));
}

HOT_INLINE struct block *pool_alloc_any(struct pool *pool, size_t request,
					size_t align)
{
	if (unlikely(align > BLOCK_ALIGN))
		return tlsf_alloc_aligned(pool, request, align);
	return pool_alloc(pool, request);
}

HOT_INLINE void serve_backlog(const struct call *call, size_t most)
{
	if (call->hooks &&
	    unlikely(deferred_pending(&call->pool->sentinel.next))) {
		struct call copy = *call;

		tlsf_reclaim(&copy, most);
	}
}

/* A block in the deferred queue is as good as freed: make it so, and see. */
HOT_INLINE bool serve_is_live(const struct call *call, struct block *block)
{
	if (call->hooks && block_is_used(block) &&
	    unlikely(block->pprev == deferred_mark(block)))
		serve_backlog(call, SIZE_MAX);
	return block_is_used(block);
}

/* @size plus the word for an @owner, if any. Too large stays too large. */
HOT_INLINE size_t request_with_owner(size_t size, const void *owner)
{
	return owner && size <= REQUEST_MAX ? size + WORD : size;
}

HOT_INLINE struct block *serve_take(const struct call *call, size_t request,
				    size_t align)
{
	struct block *block = pool_alloc_any(call->pool, request, align);

	if (unlikely(!block) && call->hooks)
		block = tlsf_alloc_harder(*call, request, align);
	return block;
}

/* Ends a call that asked for @size bytes and got @block, or NULL. */
HOT_INLINE void *serve_finish(const struct call *call, struct block *block,
			      size_t size, void *owner)
{
	if (block && owner)
		block_set_owner(block, owner);
	call_unlock(call);
	if (unlikely(!block) && call->hooks && call->hooks->failed) {
		if (TLSF_TRACE)
			tlsf_trace_refused();
		watch_unmute();
		call->hooks->failed(size, call->hooks->failed_context);
		watch_mute();
	}
	return block;
}

/* These three are entered with the lock held, and release it. */

HOT_INLINE void *serve_alloc(const struct call *call, size_t size, size_t align,
			     void *owner)
{
	struct block *block;

	serve_backlog(call, RECLAIMS_PER_CALL);
	block = serve_take(call, request_with_owner(size, owner), align);
	return serve_finish(call, block, size, owner);
}

HOT_INLINE void serve_free(const struct call *call, struct block *block)
{
	if (unlikely(!serve_is_live(call, block))) {
		call_unlock(call);
		tlsf_misuse_report(call->pool, TLSF_DOUBLE_FREE, block, 0);
		return;
	}
	pool_free(call->pool, block);
	serve_backlog(call, RECLAIMS_PER_CALL);
	call_unlock(call);
}

HOT_INLINE bool is_aligned(const void *ptr, size_t align)
{
	return align <= BLOCK_ALIGN || !((uintptr_t)ptr & (align - 1));
}

/* Frees all that is deferred if @block cannot get to @need any other way. */
HOT_INLINE void serve_backlog_for(const struct call *call,
				  const struct block *block, size_t need)
{
	size_t room;

	if (!call->hooks ||
	    likely(!deferred_pending(&call->pool->sentinel.next)))
		return;
	room = block_size(block) + block_room_after(block);
	if (block_prev_is_free(block))
		room += block_free_size(block_prev(block));
	if (room < need && !pool_find(call->pool, need))
		serve_backlog(call, SIZE_MAX);
}

HOT_INLINE void *serve_realloc(struct call *call, struct block *block,
			       size_t size, size_t align, void *owner)
{
	struct pool *pool = call->pool;
	struct block *moved = NULL;
	size_t request, need, kept;

	if (unlikely(!serve_is_live(call, block))) {
		call_unlock(call);
		tlsf_misuse_report(pool, TLSF_REALLOC_AFTER_FREE, block, 0);
		return NULL;
	}
	if (unlikely(block_is_owned(block)))
		owner = block_owner(block);
	request = request_with_owner(size, owner);
	need = block_size_for(request);
	kept = block_usable(block);

	if (likely(request <= REQUEST_MAX)) {
		serve_backlog_for(call, block, need);
		if (is_aligned(block, align) && pool_resize(pool, block, need))
			return serve_finish(call, block, size, owner);
		if (block_prev_is_free(block) &&
		    is_aligned(block_prev(block), align))
			moved = pool_extend_down(pool, block, need);
	}
	if (!moved)
		moved = serve_take(call, request, align);
	if (unlikely(!moved))
		return serve_finish(call, NULL, size, owner);

	/* Both blocks are ours, so the copy need not hold anyone up. */
	call_unlock(call);
	memmove(moved, block, min_size(kept, need - BLOCK_HEADER));
	call_lock(call);
	pool_finish_move(pool, block, moved, need);
	return serve_finish(call, moved, size, owner);
}

/* Stores @n * @size. False if calloc must fail: on overflow, and for 0. */
static inline bool calloc_bytes(size_t n, size_t size, size_t *bytes)
{
	return !__builtin_mul_overflow(n, size, bytes) && *bytes;
}

static inline void *zeroed(void *ptr, size_t bytes)
{
	return ptr ? memset(ptr, 0, bytes) : NULL;
}

#endif
