/* SPDX-License-Identifier: MIT */
/*
 * Everything optional about a pool sits behind its one hooks pointer, so a
 * plain pool pays a single test. The hooks are a block of the pool itself,
 * except for tlsf_no_hooks, which only sends calls the long way round.
 */
#ifndef TLSF_HOOKS_H
#define TLSF_HOOKS_H

#include "platform.h"
#include "pool.h"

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
};

struct hooks {
	const struct pool_ops *ops;

	unsigned long (*lock)(void *context);
	void (*unlock)(void *context, unsigned long state);
	void *lock_context;
	size_t seal; /* Of the lock, which the checker has to call. */

	void *(*grow)(size_t *size, void *context);
	void *grow_context;
	bool grow_maps; /* What grow returns is the library's own mapping. */

	void (*failed)(size_t size, void *context);
	void *failed_context;

	void (*misused)(enum tlsf_misuse kind, void *ptr, size_t size,
			void *context);
	void *misused_context;

	struct platform_state platform;
};

extern const struct hooks tlsf_no_hooks;

/* A deferred free may set the pointer from another thread. */
static inline const struct hooks *pool_hooks(const struct pool *pool)
{
	return __atomic_load_n(&pool->hooks, __ATOMIC_RELAXED);
}

static inline small_t hooks_seal(const struct hooks *hooks)
{
	return (small_t)seal_mix(0, (uintptr_t)hooks);
}

static inline size_t hooks_content_seal(const struct hooks *hooks)
{
	size_t seal = seal_mix((uintptr_t)hooks->ops, (uintptr_t)hooks->lock);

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

/* The pool's own hooks, made on first use. NULL if there is no room. */
struct hooks *tlsf_hooks_edit(void *handle);

/* Calls the misuse hook, or stops the program. @pool may be NULL. */
COLD void tlsf_misuse_report(const struct pool *pool, enum tlsf_misuse kind,
			     void *ptr, size_t size);

#endif
