/* SPDX-License-Identifier: MIT */
/*
 * Real-time control of TLSF as the program's malloc, whether it is linked in
 * (pkg-config tlsf-malloc) or preloaded. See tlsf_reserve(3).
 */
#ifndef TLSF_MALLOC_H
#define TLSF_MALLOC_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/*
 * A program may define this, with settings as in the environment, which
 * overrides them: "TLSF_RESERVE=64M TLSF_BREACH=abort".
 */
extern const char tlsf_settings[];

/**
 * tlsf_reserve() - Enter real-time mode, or enlarge the reserve.
 * @size: Bytes to map, fault in and lock, with those that the heap already has.
 * @limit: The most that the heap may ever map, or 0 for no limit.
 *
 * Context: Any thread, at any time. Takes time in proportion to @size.
 * Return: 0, or -1 with errno set. If only the lock was refused, the reserve is
 * in effect and faulted in.
 */
int tlsf_reserve(size_t size, size_t limit);

/**
 * tlsf_thread_reserve() - Give the calling thread a pool of its own.
 * @size: Bytes to map, fault in and lock, on top of any reserve and limit.
 *
 * From then on, the thread's calls of malloc and its family are served from the
 * pool, within the bound of tlsf-bound(7). One that does not fit is a breach. A
 * later call with a larger size replaces the pool, and never shrinks it.
 *
 * Context: Any thread, at any time. Takes time in proportion to @size.
 * Return: 0, or -1 with errno set. If only the lock was refused, the pool is in
 * effect and faulted in.
 */
int tlsf_thread_reserve(size_t size);

/**
 * struct tlsf_usage - The shared heap at one moment, in bytes.
 * @used: Taken for blocks: whole slabs and areas, with what is free in them.
 * @peak: The most that @used has been.
 * @mapped: Mapped for blocks, used or not.
 * @reserve: The reserve, or 0.
 * @reserve_needed: A reserve that would have been enough so far.
 * @breaches: Calls that have broken a reserve's promise. Not in bytes.
 * @spare: Zeros, for later releases.
 */
struct tlsf_usage {
	size_t used;
	size_t peak;
	size_t mapped;
	size_t reserve;
	size_t reserve_needed;
	size_t breaches;
	size_t spare[6];
};

/* The function hides the name of the struct, as stat() does. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

/* Constant time, with no lock and no system call, from any thread. */
void tlsf_usage(struct tlsf_usage *usage);

#pragma GCC diagnostic pop

/**
 * enum tlsf_breach - How a call broke the promise of a reserve.
 * @TLSF_BREACH_SLOW: It searched the whole heap.
 * @TLSF_BREACH_OUTSIDE: It used or released memory beyond the reserve.
 * @TLSF_BREACH_GROWTH: It asked the system for more memory.
 * @TLSF_BREACH_THREAD_RESERVE: It did not fit in the thread's own pool.
 */
enum tlsf_breach {
	TLSF_BREACH_SLOW = 1,
	TLSF_BREACH_OUTSIDE,
	TLSF_BREACH_GROWTH,
	TLSF_BREACH_THREAD_RESERVE
};

/* @size is what the call asked for, or 0 for a free. */
typedef void tlsf_breach_hook(enum tlsf_breach kind, size_t size);

/**
 * tlsf_set_breach_hook() - Have a function called after each breach.
 * @hook: Runs in the thread that breached, which holds nothing, so it may
 *        allocate. It is not called for breaches of its own. NULL for none.
 *
 * Return: The hook from before.
 */
tlsf_breach_hook *tlsf_set_breach_hook(tlsf_breach_hook *hook);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
