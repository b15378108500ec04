/* SPDX-License-Identifier: MIT */
/* Which cache a thread has, from its first calls until it exits. */
#ifndef PRELOAD_THREAD_H
#define PRELOAD_THREAD_H

#include "cache.h"

struct thread {
	struct cache *cache;
	struct seat *seat;
	int16_t uncached_calls;
};

extern HIDDEN THREAD_LOCAL struct thread this_thread;

static inline struct bin *thread_bin(size_t bin)
{
	return &this_thread.cache->bins[bin];
}

/* Arranges for caches to be emptied when their threads exit. */
void thread_watch_exits(void);

void thread_note_uncached_call(void);

/* For a slow call: the thread's cache, which it may get now, or NO_CACHE. */
static inline struct cache *thread_cache(void)
{
	if (unlikely(this_thread.cache == NO_CACHE))
		thread_note_uncached_call();
	return this_thread.cache;
}

/* In a forked child: does without the cache for about so many calls. */
void thread_pause_cache(size_t calls);

/* The most threads that have had a cache at once. */
size_t thread_peak_count(void);

/* Empties this thread's cache, and those that exited threads left. */
void thread_flush(void);

#endif
