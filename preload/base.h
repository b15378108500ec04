/* SPDX-License-Identifier: MIT */
/*
 * libtlsf-preload.so: malloc for unmodified programs. Each file includes this
 * first.
 *
 *   malloc.c -> cache.c ---> request.c -> slab.c --> span.c ---> region.c
 *               per thread,  finds a      to 8 KiB   TLSF, one   grains shared
 *               no atomics   heap                    per heap    by all heaps
 *                               `-------> huge.c: a mapping of its own
 *
 * map.h says what any address is, and heap.c says who may touch a heap.
 *
 * P1  Nobody waits for a lock. A busy heap is passed over, and a free into it
 *     is queued. Everything shared between heaps is lock-free. So a stopped
 *     thread, or one lost in a fork, holds up no other.
 * P2  All state starts as static zeros, since calls come before constructors.
 * P3  No call does work that grows with the heap, except the last try before a
 *     failure.
 * P4  Only a failed request changes errno.
 */
#ifndef PRELOAD_BASE_H
#define PRELOAD_BASE_H

#define TLSF_ALIGN 16
#define POOL_VERIFIES

#include <sys/single_threaded.h>

#include "block.h"
#include "linux/report.h"

/* So that the compiler reaches our variables without the GOT. */
#define HIDDEN __attribute__((visibility("hidden")))

/* For code that reads, or rewrites unchanged, what another thread writes. */
#define RACES_ON_PURPOSE __attribute__((no_sanitize("thread")))

/* Linked after the small variables, which then share a page: fewer faults. */
#define LARGE __attribute__((section(".bss.large")))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define CACHE_LINE 64

/* Shared counters and hints, which order nothing. */
#define peek(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define poke(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_RELAXED)
#define bump(variable, amount) \
	__atomic_add_fetch(&(variable), (amount), __ATOMIC_RELAXED)

struct range {
	uintptr_t start;
	uintptr_t end;
};

static inline size_t range_size(struct range range)
{
	return range.end - range.start;
}

static inline size_t clamp_size(size_t value, size_t least, size_t most)
{
	return min_size(max_size(value, least), most);
}

/* @a - @b, or 0. */
static inline size_t excess(size_t a, size_t b)
{
	return a > b ? a - b : 0;
}

/* Racing callers may lose a little: for statistics and heuristics only. */
static inline void raise_peak(size_t *peak, size_t value)
{
	if (value > peek(*peak))
		poke(*peak, value);
}

#endif
