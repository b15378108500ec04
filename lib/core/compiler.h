/* SPDX-License-Identifier: MIT */
/* Short names for what GCC and Clang offer, and bit arithmetic on words. */
#ifndef TLSF_COMPILER_H
#define TLSF_COMPILER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define COLD __attribute__((cold, noinline))
#define NOINLINE __attribute__((noinline))
#define EXPORT __attribute__((visibility("default")))

/*
 * The hot paths are straight-line code, unless the build asks for size. Nor if
 * it does not optimise: then inlining would take kilobytes of stack.
 */
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#if defined(__OPTIMIZE_SIZE__) || !defined(__OPTIMIZE__)
#define HOT_INLINE static inline
#else
#define HOT_INLINE ALWAYS_INLINE
#endif

/* For the one copy of a hot path that a build for size can afford. */
#ifdef __OPTIMIZE__
#define FLATTENED __attribute__((flatten))
#else
#define FLATTENED
#endif

/*
 * Where there is no compare-and-swap, as on Cortex-M0, Clang calls libatomic
 * even to load or store a word, and bare metal has none.
 */
#if defined(__clang__) && __GCC_ATOMIC_POINTER_LOCK_FREE < 2
#define __atomic_load_n(place, order)                              \
	({                                                         \
		__auto_type loaded =                               \
			*(volatile __typeof__(*(place)) *)(place); \
		__atomic_thread_fence(order);                      \
		loaded;                                            \
	})
#define __atomic_store_n(place, value, order) \
	(__atomic_thread_fence(order),        \
	 (void)(*(volatile __typeof__(*(place)) *)(place) = (value)))
#endif

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define WORD sizeof(size_t)
#define WORD_BITS (__SIZEOF_SIZE_T__ * CHAR_BIT)

_Static_assert(sizeof(long) == WORD && sizeof(void *) == WORD,
	       "long, size_t and pointers are all one word");

static inline size_t bit(size_t index)
{
	return (size_t)1 << index;
}

/* @bits is not 0. */
static inline size_t lowest_bit(size_t bits)
{
	return (unsigned int)__builtin_ctzl(bits);
}

/* @bits is not 0. */
static inline size_t highest_bit(size_t bits)
{
	size_t zeros = (unsigned int)__builtin_clzl(bits);

	/* Equal, but GCC folds only the one on x86-64 and the other on Arm. */
	return WORD_BITS == 64 ? zeros ^ 63 : WORD_BITS - 1 - zeros;
}

static inline bool is_power_of_two(size_t value)
{
	return value && !(value & (value - 1));
}

static inline size_t round_down(size_t value, size_t power_of_two)
{
	return value & ~(power_of_two - 1);
}

static inline size_t round_up(size_t value, size_t power_of_two)
{
	return round_down(value + power_of_two - 1, power_of_two);
}

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
	return a > b ? a : b;
}

#endif
