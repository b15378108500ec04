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

/* The lock of the default-pool calls. */
static inline unsigned long platform_lock(void)
{
	return 0;
}

static inline void platform_unlock(unsigned long state)
{
	(void)state;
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
