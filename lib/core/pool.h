/* SPDX-License-Identifier: MIT */
/* A pool's control block. bitmap.h and lists.h say what its members mean. */
#ifndef TLSF_POOL_H
#define TLSF_POOL_H

#include "class.h"

struct area;
struct hooks;

/* Four of these take one word on 32 bits, where every byte of a pool counts. */
#if WORD_BITS == 64
typedef uint32_t small_t;
#else
typedef uint8_t small_t;
#endif

/*
 * The rest (lists.h) shortens the usual call but lengthens the worst, so on a
 * microcontroller its members stay 0. The preload's areas rely on it.
 */
#ifndef POOL_KEEPS_REST
#if WORD_BITS == 64 || defined(__linux__)
#define POOL_KEEPS_REST 1
#else
#define POOL_KEEPS_REST 0
#endif
#endif

/* Four words of bitmap are sooner searched than a top is kept up. */
#define POOL_KEEPS_TOP (WORD_BITS == 64)

/* With no top, empty words follow, so that a search need not mind the end. */
#define MAP_WORDS (POOL_KEEPS_TOP ? CLASS_WORDS : 2 * CLASS_WORDS - 1)

struct pool {
	/* The lists never use its next, which heads the deferred queue. */
	struct block sentinel;
	const struct hooks *hooks; /* NULL in a plain pool. */
	struct block **heads;	   /* Indexed by class, from CLASS_FIRST. */
	struct block *rest;
	size_t used;
	size_t blocks;
	size_t rest_size; /* 0, with rest NULL, if there is none. */
	small_t top;
	small_t classes; /* One past the table's last class. */
	small_t seal;	 /* These let the checker trust the pointers here. */
	small_t hooks_seal;
	bool needs_ops;	  /* Even a call that succeeds must go by its hooks. */
	uint16_t process; /* Whose the hooks are. */
	size_t peak;
	size_t map[MAP_WORDS];
	size_t capacity;
	size_t failures;
	struct area *areas;
};

_Static_assert(CLASS_COUNT == (small_t)CLASS_COUNT &&
		       CLASS_WORDS <= sizeof(small_t) * CHAR_BIT,
	       "classes and top fit their members");

/* A handle is a buffer at any address; the control block starts it. */
static inline struct pool *pool_of(void *handle)
{
	return (struct pool *)round_up((uintptr_t)handle,
				       _Alignof(struct pool));
}

/* A deferred free may set this from another thread. */
static inline bool pool_needs_ops(const struct pool *pool)
{
	return __atomic_load_n(&pool->needs_ops, __ATOMIC_RELAXED);
}

static inline void pool_require_ops(struct pool *pool)
{
	__atomic_store_n(&pool->needs_ops, true, __ATOMIC_RELAXED);
}

/* Points @pool at a table of heads with room for CLASS_FIRST..@classes - 1. */
static inline void pool_set_table(struct pool *pool, void *table,
				  size_t classes)
{
	pool->heads = (struct block **)((uintptr_t)table - CLASS_FIRST * WORD);
	pool->classes = (small_t)classes;
}

static inline void pool_clear_heads(struct pool *pool, size_t from)
{
	for (size_t index = from; index < pool->classes; index++)
		pool->heads[index] = &pool->sentinel;
}

/* Mixes @word into a checksum. */
static inline size_t seal_mix(size_t seal, uintptr_t word)
{
	seal = (seal ^ word) * (size_t)0x9e3779b97f4a7c15;
	return seal ^ seal >> WORD_BITS / 2;
}

static inline small_t pool_seal(const struct pool *pool)
{
	size_t seal = seal_mix((uintptr_t)pool, pool->classes);

	seal = seal_mix(seal, (uintptr_t)pool->heads);
	return (small_t)seal_mix(seal, (uintptr_t)pool->areas);
}

static inline void pool_count_taken(struct pool *pool, size_t size)
{
	size_t used = pool->used + size;

	pool->used = used;
	if (used > pool->peak)
		pool->peak = used;
}

static inline size_t pool_free_bytes(const struct pool *pool)
{
	return pool->capacity - pool->used;
}

#endif
