// SPDX-License-Identifier: MIT
/*
 * The pools that the library makes for itself: the one that serves when there
 * is no default, and heap 0. Nobody else can give their memory back when the
 * library, or a plug-in that holds it, is unloaded.
 */
#include <errno.h>

#include "../internal/call.h"

void *tlsf_fallback_pool;

static void *heap_pool;

/* Under the default lock, which is the only one that these pools have. */
static void *create_once(void **pool)
{
	int saved_errno = errno;

	if (!*pool)
		__atomic_store_n(pool, tlsf_pool_create(0, 0, 0),
				 __ATOMIC_RELEASE);
	errno = saved_errno;
	return *pool;
}

void *tlsf_fallback_create(void)
{
	unsigned long state = platform_lock(NULL);
	void *pool = create_once(&tlsf_fallback_pool);

	platform_unlock(NULL, state);
	return pool;
}

void *tlsf_heap_pool_create(void)
{
	return create_once(&heap_pool);
}

static bool trim_if_empty(struct pool *pool)
{
	if (!pool || pool->blocks)
		return false;
	tlsf_release_mappings(pool);
	return true;
}

/*
 * This also runs at exit, when other threads may be about to use a pool, and a
 * program may hold heap 0's handle. Such a pool keeps its first two pages or
 * so.
 */
__attribute__((destructor(101))) static void own_pools_release(void)
{
	void *fallback;
	bool ends;

	if (pthread_mutex_trylock(&tlsf_default_mutex.mutex))
		return;
	watch_mute();
	fallback = tlsf_fallback_pool;
	trim_if_empty(heap_pool);
	ends = trim_if_empty(fallback) && is_only_thread();
	if (ends)
		tlsf_fallback_pool = NULL;
	watch_unmute();
	pthread_mutex_unlock(&tlsf_default_mutex.mutex);
	if (ends)
		destroy_memory_pool(fallback);
}
