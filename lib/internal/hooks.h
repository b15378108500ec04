/* SPDX-License-Identifier: MIT */
/*
 * Everything optional about a pool sits behind its one hooks pointer, so a
 * plain pool pays a single test. The hooks are a block of the pool itself,
 * except for tlsf_no_hooks, which only sends calls the long way round.
 */
#ifndef TLSF_HOOKS_H
#define TLSF_HOOKS_H

#include "../core/pool.h"
#include "detour.h"
#include "guards.h"
#include "platform.h"
#include "watch.h"

/* A call that takes no pool: it brings a lock, and marks blocks as owned. */
#define CALL_DEFAULT 1u

/*
 * malloc_ex() and free_ex() get here through pointers, so that a program which
 * sets no hook links none of this code. @flags are CALL_* flags.
 */
struct pool_ops {
	void *(*alloc)(void *handle, size_t size, size_t align,
		       unsigned int flags);
	void (*free)(void *handle, void *ptr, unsigned int flags);
	void *(*realloc)(void *handle, void *ptr, size_t size, size_t align,
			 unsigned int flags);
	void (*defer)(void *handle, void *ptr);
};

/* A block as its user knows it. One whose reuse is being put off is unused. */
struct view {
	void *ptr;
	size_t size;
	bool used;
};

/* The way into debug_checked_mode.c, which only a program that asks for it
 * links. */
struct checks {
	struct pool_ops ops;
	struct detour detour;
	void (*reclaim)(struct call *call, struct block *node);
	void (*flush)(struct call *call);
	struct fault (*view)(struct block *carrier, struct view *view);
	void (*destroy)(void *handle);
};

struct hooks {
	const struct pool_ops *ops;
	const struct checks *checks; /* NULL unless the pool is checked. */

	unsigned long (*lock)(void *context);
	void (*unlock)(void *context, unsigned long state);
	void *lock_context;
	size_t seal; /* Of the above, which the checker has to call. */

	void *(*grow)(size_t *size, void *context);
	void *grow_context;
	bool grow_maps; /* What grow returns is the library's own mapping. */

	void (*failed)(size_t size, void *context);
	void *failed_context;

	void (*misused)(enum tlsf_misuse kind, void *ptr, size_t size,
			void *context);
	void *misused_context;

	struct quarantine quarantine;
	struct platform_state platform;
};

extern const struct hooks tlsf_no_hooks;

/* A deferred free may set the pointer from another thread. */
static inline const struct hooks *pool_hooks(const struct pool *pool)
{
	return __atomic_load_n(&pool->hooks, __ATOMIC_RELAXED);
}

/* Whether @hooks are a block of the pool, and not shared or NULL. */
static inline bool hooks_are_own(const struct hooks *hooks)
{
	return hooks && hooks != &tlsf_no_hooks && !hooks_only_watch(hooks);
}

static inline const struct checks *hooks_checks(const struct hooks *hooks)
{
	return hooks ? hooks->checks : NULL;
}

static inline small_t hooks_seal(const struct hooks *hooks)
{
	return (small_t)seal_mix(0, (uintptr_t)hooks);
}

static inline size_t hooks_content_seal(const struct hooks *hooks)
{
	size_t seal = seal_mix((uintptr_t)hooks->ops, (uintptr_t)hooks->lock);

	seal = seal_mix(seal, (uintptr_t)hooks->checks);
	seal = seal_mix(seal, (uintptr_t)hooks->unlock);
	return seal_mix(seal, (uintptr_t)hooks->lock_context);
}

/* One call's hold on a pool. */
struct call {
	struct pool *pool;
	const struct hooks *hooks; /* May be NULL. */
	unsigned int flags;
	unsigned long state;
};

HOT_INLINE void call_lock(struct call *call)
{
	if (call->hooks && call->hooks->lock)
		call->state = call->hooks->lock(call->hooks->lock_context);
	else if (call->flags & CALL_DEFAULT)
		call->state = platform_lock();
}

HOT_INLINE void call_unlock(const struct call *call)
{
	if (call->hooks && call->hooks->lock)
		call->hooks->unlock(call->hooks->lock_context, call->state);
	else if (call->flags & CALL_DEFAULT)
		platform_unlock(call->state);
}

/* Takes the pool's lock, if it has one. */
HOT_INLINE struct call call_begin(void *handle, unsigned int flags)
{
	struct pool *pool = pool_of(handle);
	struct call call = { pool, pool_hooks(pool), flags, 0 };

	call_lock(&call);
	return call;
}

/* These two bracket a call that does not go through the pool's ops. */
static inline struct call call_enter(void *handle)
{
	watch_mute();
	return call_begin(handle, 0);
}

static inline void call_leave(const struct call *call)
{
	call_unlock(call);
	watch_unmute();
}

/* Frees the blocks whose reuse is being put off. */
static inline void call_flush(struct call *call)
{
	if (hooks_checks(call->hooks))
		call->hooks->checks->flush(call);
	else
		watch(flush, call);
}

/* Stores @block as its user knows it, and returns any fault in its guards. */
static inline struct fault block_view(const struct pool *pool,
				      struct block *block, struct view *view)
{
	const struct checks *checks = hooks_checks(pool_hooks(pool));

	*view = (struct view){ block, block_usable(block),
			       block_is_used(block) };
	if (view->used && checks)
		return checks->view(block, view);
	if (view->used)
		watch(view, view);
	return (struct fault){ 0, NULL, 0 };
}

/* The pool's own hooks, made on first use. NULL if there is no room. */
struct hooks *tlsf_hooks_edit(void *handle);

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
