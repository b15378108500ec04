/* SPDX-License-Identifier: MIT */
/*
 * AddressSanitizer. In a build with it, every pool is a checked pool whose
 * guards and quarantine are poisoned, and the core stays instrumented.
 * -DTLSF_ASAN=0 keeps pools plain, for testing the library itself.
 */
#ifndef TLSF_ASAN_H
#define TLSF_ASAN_H

#include "../core/compiler.h"

#if !defined(TLSF_ASAN) && defined(__SANITIZE_ADDRESS__)
#define TLSF_ASAN 1
#elif !defined(TLSF_ASAN) && defined(__has_feature)
#define TLSF_ASAN __has_feature(address_sanitizer)
#elif !defined(TLSF_ASAN)
#define TLSF_ASAN 0
#endif

#if TLSF_ASAN
#include <sanitizer/asan_interface.h>
#include <string.h>

/* For a function that touches what asan_hide() has hidden. */
#define SEES_HIDDEN __attribute__((no_sanitize_address))

/* Spares most programs the slow question of where each block lies. */
__attribute__((weak)) bool tlsf_asan_saw_stack;

static inline bool asan_is_stack(const void *address)
{
	return !strcmp(
		__asan_locate_address((void *)address, NULL, 0, NULL, NULL),
		"stack");
}

/* Not on a stack, where poison would outlive the function that had the pool. */
static inline void asan_hide(const void *start, size_t size)
{
	if (!tlsf_asan_saw_stack || !asan_is_stack(start))
		__asan_poison_memory_region(start, size);
}

static inline void asan_show(const void *start, size_t size)
{
	__asan_unpoison_memory_region(start, size);
}

/* For memory that a pool is given. */
static inline void asan_claim(const void *start, size_t size)
{
	if (asan_is_stack(start))
		tlsf_asan_saw_stack = true;
	asan_show(start, size);
}
#else
#define SEES_HIDDEN

static inline void asan_hide(const void *start, size_t size)
{
	(void)start;
	(void)size;
}

static inline void asan_show(const void *start, size_t size)
{
	(void)start;
	(void)size;
}

static inline void asan_claim(const void *start, size_t size)
{
	asan_show(start, size);
}
#endif

#endif
