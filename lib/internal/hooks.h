/* SPDX-License-Identifier: MIT */
/*
 * Everything optional about a pool sits behind its one hooks pointer, so a
 * plain pool pays a single test. The hooks name the pool's table of operations:
 *
 *   tlsf_hooked_ops    a lock, growth, deferred frees   pool_with_hooks.c
 *   tlsf_checked_ops   the same, with guards            debug_checked_mode.c
 *   Memcheck's         around either                    linux/valgrind/watch.c
 *
 * So a program that sets no hook links none of that code.
 */
#ifndef TLSF_HOOKS_H
#define TLSF_HOOKS_H

#include "../core/pool.h"
#include "entrance.h"
#include "guards.h"
#include "platform.h"
#include "watch.h"

/* One call's hold on a pool. */
struct call {
	struct pool *pool;
	const struct hooks *hooks;    /* May be NULL. */
	const struct pool_lock *lock; /* Likewise. */
	unsigned long state;
};

/* A block as its user knows it. One whose reuse is being put off is unused. */
struct view {
	void *ptr;
	size_t size;
	bool used;
};

enum pool_event {
	AREA_ADDED,
	AREA_REMOVED,
	POOL_UNMAPPING
};

/* An @entrance is NULL for the calls that are given a pool. */
struct pool_ops {
	void *(*alloc)(void *handle, size_t size, size_t align,
		       const struct entrance *entrance);
	void (*free)(void *handle, void *ptr, const struct entrance *entrance);
	void *(*realloc)(void *handle, void *ptr, size_t size, size_t align,
			 const struct entrance *entrance);
	void (*defer)(void *handle, void *ptr);

	/* Frees a node of the deferred queue. False if it was reported. */
	bool (*reclaim)(struct call *call, struct block *node);

	/* The rest are NULL where a plain pool's behaviour will do. */

	/* Frees the blocks whose reuse is being put off. */
	void (*flush)(struct call *call);

	/* Corrects @view of a used block, and tests its guards. */
	struct fault (*view)(const struct pool *pool, struct block *block,
			     struct view *view);

	/* The caller may then reuse the memory, or carry on with the pool. */
	void (*destroy)(void *handle);
	void (*note)(struct pool *pool, enum pool_event event, uintptr_t start,
		     uintptr_t end);

	/*
	 * The pool to give @ptr to, or NULL. @current is the default pool, and
	 * @freed what to report of a freed block that no pool will judge.
	 */
	void *(*handle_of)(void *ptr, void *current, enum tlsf_misuse freed);
	size_t (*usable)(void *ptr);
};

extern const struct pool_ops tlsf_hooked_ops;
extern const struct pool_ops tlsf_checked_ops;

/*
 * A call with no pool has only the header before its pointer to go by. Where
 * that does not tell, it asks these. NULL until a pool is checked or watched.
 */
extern const struct pool_ops *tlsf_judging_ops;

static inline const struct pool_ops *judging_ops(void)
{
	return __atomic_load_n(&tlsf_judging_ops, __ATOMIC_RELAXED);
}

struct hooks {
	const struct pool_ops *ops;
	struct pool_lock lock; /* Its take is NULL if there is none. */
	size_t seal; /* Of the above and the flags, as the checker uses them. */

	bool is_shared; /* Static, and not a block of the pool. */
	bool is_checked;
	bool grow_maps; /* What grow returns is the library's own mapping. */

	/* Adds an area that can serve the request, by calling grow. */
	bool (*extend)(const struct call *call, size_t request, size_t align);
	void *(*grow)(size_t *size, void *context);
	void *grow_context;

	void (*failed)(size_t size, void *context);
	void *failed_context;

	void (*misused)(enum tlsf_misuse kind, void *ptr, size_t size,
			void *context);
	void *misused_context;

	struct quarantine quarantine;
	struct platform_state platform;
};

/* Shared by the pools that have had a deferred free, and have no others. */
extern const struct hooks tlsf_no_hooks;

/* A deferred free may set the pointer from another thread. */
static inline const struct hooks *pool_hooks_unverified(const struct pool *pool)
{
	return __atomic_load_n(&pool->hooks, __ATOMIC_RELAXED);
}

/* Hooks hold addresses of one process's code, even in shared memory. */
static inline bool pool_is_foreign(const struct pool *pool)
{
	return !platform_is_this_process(pool->process);
}

HOT_INLINE const struct hooks *pool_hooks(const struct pool *pool)
{
	const struct hooks *hooks = pool_hooks_unverified(pool);

	if (hooks && unlikely(pool_is_foreign(pool)))
		platform_refuse_foreign(pool);
	return hooks;
}

/* Before a pool gets its first hooks. */
static inline void pool_claim(struct pool *pool)
{
	uint16_t process = platform_process();

	if (pool->process != process)
		pool->process = process;
}

static inline bool hooks_are_own(const struct hooks *hooks)
{
	return hooks && !hooks->is_shared;
}

static inline bool hooks_are_checked(const struct hooks *hooks)
{
	return hooks && hooks->is_checked;
}

static inline small_t hooks_seal(const struct hooks *hooks)
{
	return (small_t)seal_mix(0, (uintptr_t)hooks);
}

static inline size_t hooks_content_seal(const struct hooks *hooks)
{
	size_t seal =
		seal_mix((uintptr_t)hooks->ops, (uintptr_t)hooks->lock.take);

	seal = seal_mix(seal, 2u * hooks->is_shared + hooks->is_checked);
	seal = seal_mix(seal, (uintptr_t)hooks->lock.release);
	return seal_mix(seal, (uintptr_t)hooks->lock.context);
}

static inline void hooks_set_lock(struct hooks *hooks, struct pool_lock lock)
{
	hooks->lock = lock;
	hooks->seal = hooks_content_seal(hooks);
}

/* Replaces the hooks of @pool with sealed ones. */
static inline void pool_set_hooks(struct pool *pool, const struct hooks *hooks)
{
	pool_claim(pool);
	pool->hooks_seal = hooks_seal(hooks);
	__atomic_store_n(&pool->hooks, hooks, __ATOMIC_RELEASE);
}

/* The pool's own hooks, made on first use. NULL if there is no room. */
struct hooks *tlsf_hooks_edit(void *handle);

#endif
