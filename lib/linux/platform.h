/* SPDX-License-Identifier: MIT */
/* The Linux side of ../internal/platform.h, which says what each of these does. */
#ifndef TLSF_LINUX_PLATFORM_H
#define TLSF_LINUX_PLATFORM_H

#include <pthread.h>
#include <sys/queue.h>
#include <sys/single_threaded.h>

#include "report.h"

struct platform_state {
	pthread_mutex_t mutex;
	size_t mapped;
	size_t limit;
	unsigned int flags;
	struct pool *audited_pool; /* Or NULL, if it is not in that list. */
	LIST_ENTRY(platform_state) audited;
};

extern pthread_mutex_t tlsf_default_mutex;
extern pthread_mutex_t tlsf_debug_mutex;
extern void *tlsf_fallback_pool;

COLD void *tlsf_fallback_create(void);
bool tlsf_unmap_areas(struct pool *pool);
bool tlsf_is_mapped(const void *address);

bool tlsf_checks_wanted(void);

/* The checked pools to examine at exit. */
void tlsf_audit_add(struct pool *pool);
void tlsf_audit_remove(struct pool *pool);

/* Returns whether it locked: a lone thread has nobody to keep out. */
static inline unsigned long mutex_lock(pthread_mutex_t *mutex)
{
	if (__libc_single_threaded)
		return false;
	pthread_mutex_lock(mutex);
	return true;
}

static inline void mutex_unlock(pthread_mutex_t *mutex, unsigned long locked)
{
	if (locked)
		pthread_mutex_unlock(mutex);
}

static inline unsigned long platform_lock(void)
{
	return mutex_lock(&tlsf_default_mutex);
}

static inline void platform_unlock(unsigned long state)
{
	mutex_unlock(&tlsf_default_mutex, state);
}

/* For what is kept about pools outside them. No lock is taken under it. */
static inline void debug_lock(void)
{
	pthread_mutex_lock(&tlsf_debug_mutex);
}

static inline void debug_unlock(void)
{
	pthread_mutex_unlock(&tlsf_debug_mutex);
}

static inline void *platform_fallback_in_use(void)
{
	return __atomic_load_n(&tlsf_fallback_pool, __ATOMIC_ACQUIRE);
}

static inline void *platform_fallback_pool(void)
{
	void *pool = platform_fallback_in_use();

	return likely(pool) ? pool : tlsf_fallback_create();
}

static inline bool platform_check_if_asked(void *handle)
{
	return tlsf_checks_wanted() && !tlsf_pool_set_checked(handle);
}

static inline bool platform_is_mapped(const void *address)
{
	return tlsf_is_mapped(address);
}

static inline bool platform_unmap_areas(struct pool *pool)
{
	return tlsf_unmap_areas(pool);
}

static inline _Noreturn void platform_misuse(enum tlsf_misuse kind, void *ptr,
					     size_t size)
{
	tlsf_report_misuse(kind, ptr, size);
}

#endif
