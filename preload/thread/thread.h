/* SPDX-License-Identifier: MIT */
/* Which cache a thread has, from its first calls until it exits. */
#ifndef PRELOAD_THREAD_H
#define PRELOAD_THREAD_H

#include "cache.h"

struct thread {
	/*
	 * What the inline paths use: the cache, or NO_CACHE to send every call
	 * the slow way. It is hidden for good once the thread is an owner.
	 */
	struct cache *shown;
	struct owner *owner; /* NULL unless it has a pool of its own. */
	struct cache *cache;
	struct seat *seat;
	int16_t uncached_calls;
	bool is_collecting; /* It left blocks in an outbox at its last call. */
};

extern HIDDEN THREAD_LOCAL struct thread this_thread;

static inline struct bin *thread_bin(size_t bin)
{
	return &glance(this_thread.shown)->bins[bin];
}

static inline struct owner *thread_owner(void)
{
	return __atomic_load_n(&this_thread.owner, __ATOMIC_ACQUIRE);
}

/* Any thread may do this to @thread, which may be in the middle of a call. */
void thread_set_owner(struct thread *thread, struct owner *owner);

static inline void thread_hide_cache(void)
{
	poke(this_thread.shown, NO_CACHE);
}

/* Undoes that, unless the thread is an owner. */
void thread_show_cache(void);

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
