/* SPDX-License-Identifier: MIT */
/*
 * All that the pool asks of an operating system. With TLSF_LINUX defined it
 * comes from linux/; otherwise there is none.
 */
#ifndef TLSF_PLATFORM_H
#define TLSF_PLATFORM_H

#include "../core/compiler.h"
#include "../tlsf.h"

struct pool;

#ifdef TLSF_LINUX
#include "../linux/platform.h"
#else

/* What a pool's hooks keep for the platform. */
struct platform_state {
};

/* Whether a few kilobytes of code or stack are of no concern. */
#define PLATFORM_IS_ROOMY 0

/* The lock of the default-pool calls, and of the heaps if it is a real one. */
#define PLATFORM_HAS_LOCK 0

static inline unsigned long platform_lock(void *unused)
{
	(void)unused;
	return 0;
}

static inline void platform_unlock(void *unused, unsigned long state)
{
	(void)unused;
	(void)state;
}

/* A number that a process shares with its forks, and hardly with any other. */
static inline uint16_t platform_process(void)
{
	return 0;
}

static inline bool platform_is_this_process(uint16_t process)
{
	(void)process;
	return true;
}

static inline _Noreturn void platform_refuse_foreign(const struct pool *pool)
{
	(void)pool;
	__builtin_trap();
}

/* The handle of the pool to use when there is no default, or NULL. */
static inline void *platform_fallback_pool(void)
{
	return NULL;
}

/* The same, but only if it has been made already. */
static inline void *platform_fallback_in_use(void)
{
	return NULL;
}

/* False if reading @address is known to fault. */
static inline bool platform_is_mapped(const void *address)
{
	(void)address;
	return true;
}

/* Unmaps the areas that the library mapped. Returns whether there were any. */
static inline bool platform_unmap_areas(struct pool *pool)
{
	(void)pool;
	return false;
}

static inline _Noreturn void platform_misuse(enum tlsf_misuse kind, void *ptr,
					     size_t size)
{
	(void)kind;
	(void)ptr;
	(void)size;
	__builtin_trap();
}

#endif
#endif
