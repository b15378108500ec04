/* SPDX-License-Identifier: MIT */
/*
 * libtlsf-preload.so: malloc for unmodified programs. Every file includes this.
 *
 *   malloc, free -> thread cache -> slab        to 1 KiB    \
 *                                -> TLSF area   to 128 KiB   > pages, lowest
 *                                -> run         larger      /  address first
 *                                -> a mapping of its own, from 32 MiB
 *
 * That is the shared heap. A real-time thread can have a TLSF pool of its own
 * instead, with a proved bound: start with ../bounded.h for that.
 *
 * P1  Nobody waits. A busy area is passed over, and a free into it is queued.
 *     All else that threads share is lock-free, and valid after every store.
 *     So a thread that is stopped, or lost in a fork, holds up no other.
 * P2  All state starts as static zeros, since calls come before constructors.
 * P3  Free memory has no owner. A thread keeps only its cache from the others,
 *     and the area or the run that it is working on.
 * P4  The place of a block in the pages never depends on which of them are
 *     mapped, resident or locked, short of running out of memory.
 * P5  A live block may be protected. The allocator never writes to one, and
 *     reads one only where the kernel says so, and no other thread exists.
 * P6  Only a failed request changes errno.
 */
#ifndef PRELOAD_BASE_H
#define PRELOAD_BASE_H

#define TLSF_ALIGN 16
#define POOL_VERIFIES

/* An area's table is then 1 KiB: quick to set up, and likely to be cached. */
#define CLASS_BITS_64 3

#include "core/block.h"
#include "linux/report.h"

/* So that the compiler reaches our variables without the GOT. */
#define HIDDEN __attribute__((visibility("hidden")))

/* Reached without a call, which could itself allocate. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* For code that reads, or rewrites unchanged, what another thread writes. */
#define RACES_ON_PURPOSE __attribute__((no_sanitize("thread")))

/* Linked after the small variables, which then share a page: fewer faults. */
#define LARGE __attribute__((section(".bss.large")))

/* Read in every call, so kept out of the cache lines that threads write. */
#define SELDOM_WRITTEN \
	__attribute__((section(".bss.fixed"), aligned(CACHE_LINE)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define CACHE_LINE 64

/* No kernel that we run on has larger pages. */
#define SYSTEM_PAGE_MAX (64 * KIB)

/* Shared counters and hints, which order nothing. */
#define peek(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define poke(variable, value) \
	__atomic_store_n(&(variable), (value), __ATOMIC_RELAXED)

/* The same where every instruction counts: GCC folds no atomic into another. */
#ifdef __SANITIZE_THREAD__
#define glance(variable) peek(variable)
#else
#define glance(variable) (variable)
#endif

struct range {
	uintptr_t start;
	uintptr_t end;
};

static inline size_t range_size(struct range range)
{
	return range.end - range.start;
}

static inline struct range range_at(uintptr_t start, size_t size)
{
	return (struct range){ start, start + size };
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
