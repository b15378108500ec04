// SPDX-License-Identifier: MIT
/*
 * Gives threads their caches, and takes them back.
 *
 * A cache lives in a seat, and one word says whose the seat is. That word alone
 * hands a cache from thread to thread, so no fork can come between two stores
 * and leave a cache with two owners.
 *
 * A cache made in a thread's last round of destructors is never taken back, nor
 * is that of a thread lost in a fork. But stacks are used again, and a thread
 * with the same address proves the old one gone, so it takes over the seat.
 */
#include "thread.h"

#include <pthread.h>

#include "../os/settings.h"
#include "spill.h"

/* Most threads that are first seen while they exit make fewer calls. */
#define UNCACHED_CALLS 16
#define NEVER_CACHED INT16_MAX

#define SEATS 256
#define SEAT_PROBES 4

/* So many small caches stay in their seats, to start the next threads warm. */
#define PARKED_MOST 4
#define PARKED_GRANT (2 * MIB)

THREAD_LOCAL struct thread this_thread = { .shown = NO_CACHE,
					   .cache = NO_CACHE };

static struct seat {
	struct thread *owner;
	struct cache *cache;
} seats[SEATS] LARGE;

static pthread_key_t exit_key;
static bool has_exit_key;
static size_t parked, count, peak_count;

static struct cache *seat_cache(const struct seat *seat)
{
	return __atomic_load_n(&seat->cache, __ATOMIC_ACQUIRE);
}

static bool seat_claim(struct seat *seat)
{
	struct thread *none = NULL;

	if (peek(seat->owner) ||
	    !__atomic_compare_exchange_n(&seat->owner, &none, &this_thread,
					 false, __ATOMIC_ACQUIRE,
					 __ATOMIC_RELAXED))
		return false;
	if (seat_cache(seat))
		counter_add(&parked, -(size_t)1);
	return true;
}

static void seat_leave(struct seat *seat)
{
	__atomic_store_n(&seat->owner, NULL, __ATOMIC_RELEASE);
}

/* NULL if those near where this thread's address hashes to are all taken. */
static struct seat *seat_find(void)
{
	size_t first = seal_mix(0, (uintptr_t)&this_thread);

	for (size_t probe = 0; probe < 2 * SEAT_PROBES; probe++) {
		struct seat *seat =
			&seats[(first + probe % SEAT_PROBES) % SEATS];

		if (probe < SEAT_PROBES ? peek(seat->owner) == &this_thread :
					  seat_claim(seat))
			return seat;
	}
	return NULL;
}

void thread_set_owner(struct thread *thread, struct owner *owner)
{
	__atomic_store_n(&thread->owner, owner, __ATOMIC_SEQ_CST);
	__atomic_store_n(&thread->shown, NO_CACHE, __ATOMIC_SEQ_CST);
}

/* The second look catches a thread_set_owner() that came in between. */
void thread_show_cache(void)
{
	if (thread_owner())
		return;
	__atomic_store_n(&this_thread.shown, this_thread.cache,
			 __ATOMIC_SEQ_CST);
	if (__atomic_load_n(&this_thread.owner, __ATOMIC_SEQ_CST))
		thread_hide_cache();
}

static void thread_drop_cache(void)
{
	thread_hide_cache();
	this_thread.cache = NO_CACHE;
	in_order();
}

static void cache_discard(struct cache *cache)
{
	cache_empty(cache);
	cache_destroy(cache);
}

/* The seat forgets the cache before the cache begins to go. */
static void seat_clear(struct seat *seat)
{
	struct cache *cache =
		__atomic_exchange_n(&seat->cache, NULL, __ATOMIC_ACQ_REL);

	seat_leave(seat);
	if (cache)
		cache_discard(cache);
}

/* Later destructors, and libc, go on calling without a cache. */
static void thread_exit(void *unused)
{
	struct cache *cache = this_thread.cache;
	struct seat *seat = this_thread.seat;

	(void)unused;
	this_thread.uncached_calls = NEVER_CACHED;
	if (cache == NO_CACHE)
		return;
	thread_drop_cache();
	counter_add(&count, -(size_t)1);
	if (!seat) {
		cache_discard(cache);
	} else if (cache->granted > PARKED_GRANT ||
		   peek(parked) >= PARKED_MOST) {
		seat_clear(seat);
	} else {
		counter_add(&parked, 1);
		seat_leave(seat);
	}
}

/* Early, since libc keeps the first keys without allocating. */
void thread_watch_exits(void)
{
	has_exit_key = !pthread_key_create(&exit_key, thread_exit);
}

static COLD void thread_get_cache(void)
{
	struct seat *seat = seat_find();
	struct cache *cache = seat ? seat_cache(seat) : NULL;

	this_thread.uncached_calls = 0;
	if (!cache)
		cache = cache_create();
	if (seat)
		__atomic_store_n(&seat->cache, cache, __ATOMIC_RELEASE);
	if (!cache) {
		if (seat)
			seat_leave(seat);
		return;
	}
	raise_peak(&peak_count, counter_add(&count, 1));

	/* In this order, since pthread_setspecific() may allocate. */
	this_thread.seat = seat;
	this_thread.cache = cache;
	thread_show_cache();
	if (pthread_setspecific(exit_key, cache))
		thread_exit(NULL);
}

void thread_note_uncached_call(void)
{
	if (settings_are_known() && !settings.plain && has_exit_key &&
	    this_thread.uncached_calls != NEVER_CACHED &&
	    ++this_thread.uncached_calls > UNCACHED_CALLS)
		thread_get_cache();
}

/* The cache waits in its seat, where thread_get_cache() finds it again. */
void thread_pause_cache(size_t calls)
{
	if (this_thread.cache != NO_CACHE && !this_thread.seat)
		return;
	count = 0;
	thread_drop_cache();
	this_thread.uncached_calls = (int16_t) - (int)calls;
}

size_t thread_peak_count(void)
{
	return peek(peak_count);
}

void thread_flush(void)
{
	cache_empty(this_thread.cache);
	for (size_t i = 0, left = PARKED_MOST;
	     i < SEATS && left && peek(parked); i++) {
		if (!peek(seats[i].cache) || !seat_claim(&seats[i]))
			continue;
		seat_clear(&seats[i]);
		left--;
	}
}
