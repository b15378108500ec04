/* SPDX-License-Identifier: MIT */
/* Holding a pool for a call, and the operations that not every pool has. */
#ifndef TLSF_CALL_H
#define TLSF_CALL_H

#include "asan.h"
#include "hooks.h"

/* Of the calls that take no pool. */
static const struct entrance default_entrance __attribute__((unused)) = {
	.lock = { platform_lock, platform_unlock, NULL },
	.marks_owner = true,
};

/* Whether a tool would report a look at the word before a caller's pointer. */
static inline bool headers_are_hidden(void)
{
	return watching() || TLSF_ASAN;
}

HOT_INLINE void *entrance_owner(const struct entrance *entrance, void *handle)
{
	return entrance && entrance->marks_owner ? handle : NULL;
}

HOT_INLINE void call_lock(struct call *call)
{
	if (call->lock)
		call->state = call->lock->take(call->lock->context);
}

HOT_INLINE void call_unlock(const struct call *call)
{
	if (call->lock)
		call->lock->release(call->lock->context, call->state);
}

/* Takes the pool's lock, or else that of @entrance, if there is one. */
HOT_INLINE struct call call_begin(void *handle, const struct entrance *entrance)
{
	struct pool *pool = pool_of(handle);
	struct call call = { pool, pool_hooks(pool),
			     entrance ? &entrance->lock : NULL, 0 };

	if (call.hooks && call.hooks->lock.take)
		call.lock = &call.hooks->lock;
	call_lock(&call);
	return call;
}

/* One of these two, and call_leave(), bracket a call on the pool as a whole. */
static inline struct call call_enter_by(void *handle,
					const struct entrance *entrance)
{
	watch_mute();
	return call_begin(handle, entrance);
}

static inline struct call call_enter(void *handle)
{
	return call_enter_by(handle, NULL);
}

static inline void call_leave(const struct call *call)
{
	call_unlock(call);
	watch_unmute();
}

static inline void call_flush(struct call *call)
{
	if (call->hooks && call->hooks->ops->flush)
		call->hooks->ops->flush(call);
}

/* Stores @block as its user knows it, and returns any fault in its guards. */
static inline struct fault block_view(const struct pool *pool,
				      struct block *block, struct view *view)
{
	const struct hooks *hooks = pool_hooks(pool);

	*view = (struct view){ block, block_usable(block),
			       block_is_used(block) };
	if (view->used && hooks && hooks->ops->view)
		return hooks->ops->view(pool, block, view);
	return (struct fault){ 0, NULL, 0 };
}

static inline void pool_note(struct pool *pool, enum pool_event event,
			     uintptr_t start, uintptr_t end)
{
	const struct hooks *hooks = pool_hooks(pool);

	if (hooks && hooks->ops->note)
		hooks->ops->note(pool, event, start, end);
}

static inline struct tlsf_stats pool_stats(const struct pool *pool)
{
	return (struct tlsf_stats){ .capacity = pool->capacity,
				    .used = pool->used,
				    .peak = pool->peak,
				    .free = pool_free_bytes(pool),
				    .blocks = pool->blocks,
				    .failures = pool->failures };
}

/* As tlsf_pool_walk(). @entrance may be NULL. */
int tlsf_walk(void *pool, const struct entrance *entrance,
	      int (*visit)(void *ptr, size_t size, int used, void *context),
	      void *context);

/* Calls the misuse hook, or stops the program. @pool may be NULL. */
COLD void tlsf_misuse_report(const struct pool *pool, enum tlsf_misuse kind,
			     void *ptr, size_t size);

/* The same from under the lock, which is dropped meanwhile. */
static inline void call_report(struct call *call, struct fault fault)
{
	call_unlock(call);
	tlsf_misuse_report(call->pool, fault.kind, fault.ptr, fault.size);
	call_lock(call);
}

#endif
