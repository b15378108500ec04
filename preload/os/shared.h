/* SPDX-License-Identifier: MIT */
/*
 * Changes to words that threads share. Each is one atomic step, or a plain one
 * while the process has a single thread, which is several times faster.
 */
#ifndef PRELOAD_SHARED_H
#define PRELOAD_SHARED_H

#include <sys/single_threaded.h>

#include "base.h"

/* i386 would otherwise align these to 4 bytes, and tear them. */
typedef uint64_t shared_t __attribute__((aligned(8)));

static inline uint64_t shared_load(const shared_t *word)
{
	return __atomic_load_n(word, __ATOMIC_SEQ_CST);
}

/* The fences keep stores in order for a signal handler or a forked child. */
static inline void lone_store(shared_t *word, uint64_t value)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	poke(*word, value);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Returns the value from before. */
static inline uint64_t shared_add(shared_t *word, uint64_t amount)
{
	uint64_t before;

	if (!__libc_single_threaded)
		return __atomic_fetch_add(word, amount, __ATOMIC_SEQ_CST);
	before = peek(*word);
	lone_store(word, before + amount);
	return before;
}

static inline void shared_set(shared_t *word, uint64_t bits)
{
	if (!__libc_single_threaded)
		__atomic_fetch_or(word, bits, __ATOMIC_SEQ_CST);
	else
		lone_store(word, peek(*word) | bits);
}

static inline void shared_clear(shared_t *word, uint64_t bits)
{
	if (!__libc_single_threaded)
		__atomic_fetch_and(word, ~bits, __ATOMIC_SEQ_CST);
	else
		lone_store(word, peek(*word) & ~bits);
}

/* Returns whether the bit was set: of racing callers, one gets true. */
static inline bool shared_take_bit(shared_t *word, unsigned int position)
{
	uint64_t mask = (uint64_t)1 << position;

	if (!(shared_load(word) & mask))
		return false;
	if (!__libc_single_threaded)
		return __atomic_fetch_and(word, ~mask, __ATOMIC_SEQ_CST) & mask;
	lone_store(word, peek(*word) & ~mask);
	return true;
}

/* Stores @value if the word still holds @seen, which the caller just read. */
static inline bool shared_swap(shared_t *word, uint64_t seen, uint64_t value)
{
	if (!__libc_single_threaded)
		return __atomic_compare_exchange_n(word, &seen, value, false,
						   __ATOMIC_SEQ_CST,
						   __ATOMIC_SEQ_CST);
	lone_store(word, value);
	return true;
}

/* For counters, which order nothing. Returns the new value. */
static inline size_t counter_add(size_t *counter, size_t amount)
{
	size_t value;

	if (!__libc_single_threaded)
		return __atomic_add_fetch(counter, amount, __ATOMIC_RELAXED);
	value = peek(*counter) + amount;
	poke(*counter, value);
	return value;
}

/* These words have 64 bits on every target, unlike those of compiler.h. */

static inline unsigned int first_one(uint64_t bits)
{
	return (unsigned int)__builtin_ctzll(bits);
}

static inline unsigned int low_ones(uint64_t bits)
{
	return ~bits ? first_one(~bits) : 64;
}

static inline unsigned int high_ones(uint64_t bits)
{
	return ~bits ? (unsigned int)__builtin_clzll(~bits) : 64;
}

/* @count is from 1 to 64. */
static inline uint64_t ones(size_t count)
{
	return UINT64_MAX >> (64 - count);
}

#endif
