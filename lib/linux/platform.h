/* SPDX-License-Identifier: MIT */
/* The Linux side of ../internal/platform.h, which says what these do. */
#ifndef TLSF_LINUX_PLATFORM_H
#define TLSF_LINUX_PLATFORM_H

#include <pthread.h>

#include "report.h"
#include "ring.h"

/* Only glibc can tell, from 2.32 on. */
#if defined(__GLIBC__) && __GLIBC_MINOR__ >= 32
#include <sys/single_threaded.h>

static inline bool is_only_thread(void)
{
	return __libc_single_threaded;
}
#else
static inline bool is_only_thread(void)
{
	return false;
}
#endif

#define PLATFORM_IS_ROOMY 1
#define PLATFORM_HAS_LOCK 1

struct platform_state {
	size_t mapped;
	size_t limit;
	unsigned int flags;
	struct pool *audited_pool; /* Or NULL, if it is not in that list. */
	struct ring audited;
};

struct mutex {
	_Alignas(64) pthread_mutex_t mutex;
	uintptr_t holder; /* The thread whose call is under way, or 0. */
	const struct pool *pool;
	struct mutex *next; /* In its bucket, or among the spare ones. */
};

extern struct mutex tlsf_default_mutex;
extern uintptr_t tlsf_forking_thread;
extern pthread_mutex_t tlsf_debug_mutex;
extern void *tlsf_fallback_pool;

COLD void *tlsf_fallback_create(void);
void *tlsf_heap_pool_create(void);

/* Entered and left with @mutex locked. */
COLD void tlsf_mutex_mind_forks(struct mutex *mutex);

/* @pool has ended, and its mutex may serve another. */
void tlsf_mutex_forget(const struct pool *pool);

/* Under the caller's lock: gives back what the library mapped and is free. */
void tlsf_release_mappings(struct pool *pool);
bool tlsf_unmap_areas(struct pool *pool);
bool tlsf_is_mapped(const void *address);

extern uint16_t tlsf_process;
uint16_t tlsf_process_find(void);
COLD _Noreturn void tlsf_refuse_foreign(const struct pool *pool);

bool tlsf_checks_wanted(void);

/* The checked pools to examine at exit. */
void tlsf_audit_add(struct pool *pool);
void tlsf_audit_remove(struct pool *pool);

static inline uintptr_t this_thread(void)
{
	return (uintptr_t)pthread_self();
}

static inline uintptr_t forking_thread(void)
{
	return __atomic_load_n(&tlsf_forking_thread, __ATOMIC_SEQ_CST);
}

/* Returns whether it locked: a lone thread has nobody to keep out. */
static inline unsigned long mutex_lock(struct mutex *mutex)
{
	if (is_only_thread())
		return false;
	pthread_mutex_lock(&mutex->mutex);
	if (unlikely(forking_thread() | mutex->holder))
		tlsf_mutex_mind_forks(mutex);
	__atomic_store_n(&mutex->holder, this_thread(), __ATOMIC_RELAXED);
	return true;
}

static inline void mutex_unlock(struct mutex *mutex, unsigned long locked)
{
	if (!locked)
		return;
	__atomic_store_n(&mutex->holder, 0, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&mutex->mutex);
}

static inline unsigned long platform_lock(void *unused)
{
	(void)unused;
	return mutex_lock(&tlsf_default_mutex);
}

static inline void platform_unlock(void *unused, unsigned long state)
{
	(void)unused;
	mutex_unlock(&tlsf_default_mutex, state);
}

static inline uint16_t platform_process(void)
{
	return tlsf_process_find();
}

static inline bool platform_is_this_process(uint16_t process)
{
	return process == tlsf_process;
}

ALWAYS_INLINE _Noreturn void platform_refuse_foreign(const struct pool *pool)
{
	tlsf_refuse_foreign(pool);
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
