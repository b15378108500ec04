/* SPDX-License-Identifier: MIT */
/*
 * A thread's cache: one short stack of free blocks per bin, used without any
 * atomic. A bin's limit starts at 0 and grows with use, out of a capped grant.
 */
#ifndef PRELOAD_CACHE_H
#define PRELOAD_CACHE_H

#include "heap.h"

struct bin {
	struct object *first;
	uint32_t room; /* Blocks that it will still take. */
	uint16_t limit;
	bool overflowed; /* Since it last ran empty. */
	uint8_t misses;	 /* Up to POPULAR_MISSES. */
};

struct cache {
	struct bin bins[BINS];
	size_t granted; /* The bins' limits, in bytes. */
	size_t churn;	/* The part of that which overflows earned. */
};

/* Of threads that have none: every bin is both empty and full. */
extern HIDDEN struct cache no_cache;

static inline struct bin *thread_bin(size_t bin)
{
	return &this_thread.cache->bins[bin];
}

/* A size asked for seldom is cut to measure, and costs no slab or rounding. */
#define POPULAR_MISSES 8

static inline bool cache_is_popular(size_t bin)
{
	return thread_bin(bin)->misses == POPULAR_MISSES;
}

/* The fences keep the stack whole for a signal handler or a forked child. */

static inline void bin_push(struct bin *bin, struct object *object)
{
	object_link(object, bin->first);
	__atomic_signal_fence(__ATOMIC_RELEASE);
	bin->first = object;
	bin->room--;
}

static inline struct object *bin_unlink(struct bin *bin)
{
	struct object *object = bin->first;
	struct object *next = object_next(object);

	bin->first = next;
	__builtin_prefetch(next, 1);
	__atomic_signal_fence(__ATOMIC_RELEASE);
	return object;
}

static inline void *bin_pop(struct bin *bin)
{
	bin->room++;
	return object_hand_out(bin_unlink(bin));
}

/* Arranges for caches to be emptied when their threads exit. */
void cache_start(void);

/* Notes that @bin was empty. Returns how many blocks it can now be given. */
size_t cache_missed(size_t bin);

/* Takes the blocks that a slab gave beyond the one asked for. */
void cache_fill(size_t bin, struct object *first, size_t count);

/* Frees blocks that their bin had no room for. */
void cache_spill_object(struct object *object, struct slab *slab);
void cache_spill_block(struct object *object, uint64_t tag);

/* Empties this thread's cache, and those that exited threads left. */
void cache_flush(void);

#endif
