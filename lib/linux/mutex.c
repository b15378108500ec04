// SPDX-License-Identifier: MIT
/* Mutexes that inherit priority: one for the default calls, one per pool. */
#include "../internal/hooks.h"

pthread_mutex_t tlsf_default_mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t tlsf_debug_mutex = PTHREAD_MUTEX_INITIALIZER;

static int mutex_init(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attributes;
	int error;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
	error = pthread_mutex_init(mutex, &attributes);
	pthread_mutexattr_destroy(&attributes);
	return error;
}

static unsigned long pool_mutex_lock(void *mutex)
{
	return mutex_lock(mutex);
}

static void pool_mutex_unlock(void *mutex, unsigned long locked)
{
	mutex_unlock(mutex, locked);
}

EXPORT int tlsf_pool_set_mutex(void *pool)
{
	struct hooks *hooks = tlsf_hooks_edit(pool);

	if (!hooks || mutex_init(&hooks->platform.mutex))
		return -1;
	return tlsf_pool_set_lock(pool, pool_mutex_lock, pool_mutex_unlock,
				  &hooks->platform.mutex);
}

static unsigned long fork_locked;

static void fork_prepare(void)
{
	fork_locked = platform_lock();
	debug_lock();
}

static void fork_parent(void)
{
	debug_unlock();
	platform_unlock(fork_locked);
}

/* The mutex names its holder by a thread id that the child does not have. */
static void fork_child(void)
{
	debug_unlock();
	mutex_init(&tlsf_default_mutex);
}

/* Early, to precede constructors that start threads in a static link. */
__attribute__((constructor(101))) static void default_mutex_init(void)
{
	mutex_init(&tlsf_default_mutex);
	pthread_atfork(fork_prepare, fork_parent, fork_child);
}
