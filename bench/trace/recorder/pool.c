// SPDX-License-Identifier: MIT
/*
 * The calls of libtlsf.so that take memory from a pool or give it back.
 *
 * Other TLSFs use these names too, some with other arguments. So ours carry
 * the library's symbol version, hidden, which only a caller that was linked
 * to libtlsf.so can bind to. See recorder.map.
 */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <tlsf.h>

#include "recorder.h"

#define LIBRARY "libtlsf.so.0"
#define LIBRARY_VERSION "LIBTLSF_0.1"

/* Opens the definition of our @name, and makes NEXT(@name) the library's. */
#define INTERPOSE(type, name, ...)                                       \
	static void *_Atomic next_##name;                                \
	EXPORT type record_##name(__VA_ARGS__);                          \
	__asm__(".symver record_" #name ", " #name "@" LIBRARY_VERSION); \
	type record_##name(__VA_ARGS__)

#define NEXT(name) ((typeof(&(name)))find_next(&next_##name, #name))

static _Atomic uintptr_t default_pool = POOL_BUILT_IN;
static atomic_bool pools_map_memory;

static void *find_next(void *_Atomic *cache, const char *name)
{
	void *function = *cache;

	if (function)
		return function;
	function = dlvsym(RTLD_NEXT, name, LIBRARY_VERSION);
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

INTERPOSE(size_t, init_memory_pool, size_t size, void *pool)
{
	size_t largest = NEXT(init_memory_pool)(size, pool);

	if (largest != (size_t)-1) {
		note(RECORD_POOL, key_of(pool), size);
		default_pool = key_of(pool);
	}
	return largest;
}

INTERPOSE(size_t, tlsf_pool_init, void *pool, size_t size)
{
	size_t largest = NEXT(tlsf_pool_init)(pool, size);

	if (largest != (size_t)-1)
		note(RECORD_POOL, key_of(pool), size);
	return largest;
}

INTERPOSE(int, tlsf_pool_init_empty, void *pool, size_t size)
{
	int result = NEXT(tlsf_pool_init_empty)(pool, size);

	if (!result)
		note(RECORD_POOL, key_of(pool), size);
	return result;
}

INTERPOSE(void *, tlsf_pool_create, size_t initial, size_t limit,
	  unsigned int flags)
{
	void *pool = NEXT(tlsf_pool_create)(initial, limit, flags);

	if (pool) {
		pools_map_memory = true;
		note(RECORD_POOL, key_of(pool), initial);
		note(RECORD_HOOK, key_of(pool), 0);
	}
	return pool;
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
	return note_allocation(RECORD_MALLOC, key_of(pool),
			       NEXT(malloc_ex)(size, pool), size, 0);
}

INTERPOSE(void *, calloc_ex, size_t count, size_t size, void *pool)
{
	return note_allocation(RECORD_CALLOC, key_of(pool),
			       NEXT(calloc_ex)(count, size, pool),
			       product_or_max(count, size), 0);
}

INTERPOSE(void *, memalign_ex, size_t align, size_t size, void *pool)
{
	return note_allocation(RECORD_MEMALIGN, key_of(pool),
			       NEXT(memalign_ex)(align, size, pool), size,
			       align);
}

INTERPOSE(void *, realloc_ex, void *block, size_t size, void *pool)
{
	struct resize resize = {
		.kind = RECORD_REALLOC,
		.pool = key_of(pool),
		.block = (uintptr_t)block,
		.size = size,
	};

	resize_begin(&resize);
	return resize_end(&resize, NEXT(realloc_ex)(block, size, pool));
}

INTERPOSE(void *, realloc_aligned_ex, void *block, size_t align, size_t size,
	  void *pool)
{
	struct resize resize = {
		.kind = RECORD_REALLOC_ALIGNED,
		.pool = key_of(pool),
		.block = (uintptr_t)block,
		.size = size,
		.align = align,
	};

	resize_begin(&resize);
	return resize_end(&resize,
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

	return note_allocation(RECORD_DEFAULT_MALLOC, pool,
			       NEXT(tlsf_malloc)(size), size, 0);
}

INTERPOSE(void *, tlsf_calloc, size_t count, size_t size)
{
	uintptr_t pool = default_pool;

	return note_allocation(RECORD_DEFAULT_CALLOC, pool,
			       NEXT(tlsf_calloc)(count, size),
			       product_or_max(count, size), 0);
}

INTERPOSE(void *, tlsf_realloc, void *block, size_t size)
{
	struct resize resize = {
		.kind = RECORD_DEFAULT_REALLOC,
		.pool = default_pool,
		.block = (uintptr_t)block,
		.size = size,
	};

	resize_begin(&resize);
	return resize_end(&resize, NEXT(tlsf_realloc)(block, size));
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
	return note_hook(
		pool, NEXT(tlsf_pool_set_failure_hook)(pool, failed, context));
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
	pools_map_memory = true;
	return note_hook(pool, NEXT(tlsf_pool_set_mmap)(pool, limit, flags));
}

INTERPOSE(int, tlsf_pool_set_mutex, void *pool)
{
	return note_hook(pool, NEXT(tlsf_pool_set_mutex)(pool));
}
