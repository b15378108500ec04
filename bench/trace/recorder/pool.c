// SPDX-License-Identifier: MIT
/* The calls of <tlsf.h> that take memory from a pool or give it back. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <tlsf.h>

#include "interpose.h"

#define LIBRARY "libtlsf.so.0"

static _Atomic uintptr_t default_pool = POOL_BUILT_IN;
static atomic_bool pools_map_memory;

THREAD_LOCAL unsigned int calls_passing;

void *library_call(void *_Atomic *cache, const char *name, const char *version)
{
	void *function = *cache;

	if (function)
		return function;
	function = dlvsym(RTLD_NEXT, name, version);
	/* A plug-in's copy is not in the global scope. This also pins it. */
	if (!function)
		function =
			dlsym(dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD), name);
	if (!function)
		abort();
	*cache = function;
	return function;
}

static uintptr_t key_of(const void *pool)
{
	return pool ? (uintptr_t)pool : POOL_BUILT_IN;
}

/*
 * Every copy of libtlsf tells us of each pool that it makes. If the call did
 * not come through us, nor will the pool's others, and the trace has to say so.
 */
EXPORT void tlsf_recorder_pool_made(void *pool, size_t size);
void tlsf_recorder_pool_made(void *pool, size_t size)
{
	if (!calls_passing)
		note(RECORD_UNSEEN_POOL, key_of(pool), size);
}

INTERPOSE(size_t, init_memory_pool, size_t size, void *pool)
{
	size_t largest = PASS(NEXT(init_memory_pool)(size, pool));

	if (largest != (size_t)-1) {
		note_pool(key_of(pool), size, 0);
		default_pool = key_of(pool);
	}
	return largest;
}

INTERPOSE(size_t, tlsf_pool_init, void *pool, size_t size)
{
	size_t largest = PASS(NEXT(tlsf_pool_init)(pool, size));

	if (largest != (size_t)-1)
		note_pool(key_of(pool), size, 0);
	return largest;
}

INTERPOSE_SINCE("LIBTLSF_0.2", int, tlsf_pool_init_empty, void *pool,
		size_t size)
{
	int result = PASS(
		NEXT_SINCE("LIBTLSF_0.2", tlsf_pool_init_empty)(pool, size));

	if (!result)
		note_pool(key_of(pool), size, TRAIT_EMPTY);
	return result;
}

INTERPOSE(void *, tlsf_pool_create, size_t initial, size_t limit,
	  unsigned int flags)
{
	void *pool = PASS(NEXT(tlsf_pool_create)(initial, limit, flags));

	if (pool) {
		pools_map_memory = true;
		note_pool(key_of(pool), initial,
			  TRAIT_MAPPED |
				  (flags & TLSF_POOL_CHECKED ? TRAIT_CHECKED :
							       0));
		note(RECORD_HOOK, key_of(pool), 0);
	}
	return pool;
}

INTERPOSE(size_t, add_new_area, void *area, size_t size, void *pool)
{
	size_t gained = NEXT(add_new_area)(area, size, pool);

	if (gained != (size_t)-1)
		note_area(key_of(pool), area, size);
	return gained;
}

INTERPOSE(void *, tlsf_pool_set_default, void *pool)
{
	void *previous = NEXT(tlsf_pool_set_default)(pool);

	default_pool = key_of(pool);
	return previous;
}

INTERPOSE(void, destroy_memory_pool, void *pool)
{
	void *remaining;

	if (pool)
		note(RECORD_DESTROY, key_of(pool), 0);
	NEXT(destroy_memory_pool)(pool);
	if (key_of(pool) != default_pool || !pools_map_memory)
		return;
	/* Only the library knows whether the pool had grown, and so ended. */
	remaining = NEXT(tlsf_pool_set_default)(NULL);
	NEXT(tlsf_pool_set_default)(remaining);
	if (remaining != pool)
		default_pool = POOL_BUILT_IN;
}

INTERPOSE(void *, malloc_ex, size_t size, void *pool)
{
	return SERVE(REQUEST(RECORD_MALLOC, key_of(pool), size),
		     NEXT(malloc_ex)(size, pool));
}

INTERPOSE(void *, calloc_ex, size_t count, size_t size, void *pool)
{
	return SERVE(REQUEST(RECORD_CALLOC, key_of(pool),
			     product_or_max(count, size)),
		     NEXT(calloc_ex)(count, size, pool));
}

INTERPOSE(void *, memalign_ex, size_t align, size_t size, void *pool)
{
	return SERVE(
		ALIGNED_REQUEST(RECORD_MEMALIGN, key_of(pool), size, align),
		NEXT(memalign_ex)(align, size, pool));
}

INTERPOSE(void *, realloc_ex, void *block, size_t size, void *pool)
{
	struct request *resize = REQUEST(RECORD_REALLOC, key_of(pool), size);

	resize_begin(resize, block);
	return SERVE(resize, NEXT(realloc_ex)(block, size, pool));
}

INTERPOSE(void *, realloc_aligned_ex, void *block, size_t align, size_t size,
	  void *pool)
{
	struct request *resize = ALIGNED_REQUEST(RECORD_REALLOC_ALIGNED,
						 key_of(pool), size, align);

	resize_begin(resize, block);
	return SERVE(resize,
		     NEXT(realloc_aligned_ex)(block, align, size, pool));
}

INTERPOSE(void, free_ex, void *block, void *pool)
{
	note_free(RECORD_FREE, key_of(pool), block);
	NEXT(free_ex)(block, pool);
}

INTERPOSE(void, tlsf_pool_free_deferred, void *pool, void *block)
{
	note_free(RECORD_FREE_DEFERRED, key_of(pool), block);
	NEXT(tlsf_pool_free_deferred)(pool, block);
}

INTERPOSE(size_t, tlsf_pool_reclaim, void *pool, size_t most)
{
	size_t freed = NEXT(tlsf_pool_reclaim)(pool, most);

	if (freed)
		note(RECORD_RECLAIM, key_of(pool), freed);
	return freed;
}

INTERPOSE(void *, tlsf_malloc, size_t size)
{
	uintptr_t pool = default_pool;

	return SERVE(REQUEST(RECORD_DEFAULT_MALLOC, pool, size),
		     NEXT(tlsf_malloc)(size));
}

INTERPOSE(void *, tlsf_calloc, size_t count, size_t size)
{
	uintptr_t pool = default_pool;

	return SERVE(REQUEST(RECORD_DEFAULT_CALLOC, pool,
			     product_or_max(count, size)),
		     NEXT(tlsf_calloc)(count, size));
}

INTERPOSE(void *, tlsf_realloc, void *block, size_t size)
{
	struct request *resize =
		REQUEST(RECORD_DEFAULT_REALLOC, default_pool, size);

	resize_begin(resize, block);
	return SERVE(resize, NEXT(tlsf_realloc)(block, size));
}

INTERPOSE(void, tlsf_free, void *block)
{
	note_free(RECORD_DEFAULT_FREE, default_pool, block);
	NEXT(tlsf_free)(block);
}

/* A pool's first hook takes a block from it. */
static int note_hook(void *pool, int result)
{
	if (!result)
		note(RECORD_HOOK, key_of(pool), 0);
	return result;
}

INTERPOSE(int, tlsf_pool_set_lock, void *pool, unsigned long (*lock)(void *),
	  void (*unlock)(void *, unsigned long), void *context)
{
	return note_hook(pool,
			 NEXT(tlsf_pool_set_lock)(pool, lock, unlock, context));
}

INTERPOSE(int, tlsf_pool_set_grow, void *pool, void *(*grow)(size_t *, void *),
	  void *context)
{
	return note_hook(pool, NEXT(tlsf_pool_set_grow)(pool, grow, context));
}

INTERPOSE(int, tlsf_pool_set_failure_hook, void *pool,
	  void (*failed)(size_t, void *), void *context)
{
	struct failure_hook hook = failure_hook_wrap(
		pool, (struct failure_hook){ failed, context });

	return note_hook(pool, NEXT(tlsf_pool_set_failure_hook)(
				       pool, hook.failed, hook.context));
}

INTERPOSE(int, tlsf_pool_set_misuse_hook, void *pool,
	  void (*misused)(enum tlsf_misuse, void *, size_t, void *),
	  void *context)
{
	return note_hook(
		pool, NEXT(tlsf_pool_set_misuse_hook)(pool, misused, context));
}

INTERPOSE(int, tlsf_pool_set_mmap, void *pool, size_t limit, unsigned int flags)
{
	int result = NEXT(tlsf_pool_set_mmap)(pool, limit, flags);

	pools_map_memory = true;
	if (!result && flags & TLSF_POOL_CHECKED)
		note(RECORD_TRAITS, key_of(pool), TRAIT_CHECKED);
	return note_hook(pool, result);
}

INTERPOSE(int, tlsf_pool_set_checked, void *pool)
{
	int result = NEXT(tlsf_pool_set_checked)(pool);

	if (!result)
		note(RECORD_TRAITS, key_of(pool), TRAIT_CHECKED);
	return result;
}

INTERPOSE(int, tlsf_pool_set_mutex, void *pool)
{
	return note_hook(pool, NEXT(tlsf_pool_set_mutex)(pool));
}
