// SPDX-License-Identifier: MIT
#include "cache.h"

#include <pthread.h>
#include <string.h>

#include "budget.h"
#include "request.h"
#include "settings.h"
#include "slab.h"

/* Most threads that are first seen while they exit make fewer calls. */
#define UNCACHED_CALLS 16
#define NEVER_CACHED UINT8_MAX

/* The limit of a bin: while it only refills, and once it also overflows. */
#define REFILL_BYTES SLAB_SIZE
#define CHURN_BYTES MIB
#define CHURN_BLOCKS 2048

/* What a thread may have for the second: this, and a share of the heap. */
#define CHURN_FREE (256 * KIB)
#define CHURN_SHARE 16

#define GRANT_MAX (16 * MIB)

/*
 * With a reserve or a limit, grants above GRANT_FREE share a quarter of it. No
 * thread gets quite an even share of that, so that busy threads leave some for
 * a real-time thread that calls seldom or starts late.
 */
#define GRANT_FREE (32 * KIB)
#define GRANT_SHARE 4

/* So many small caches outlive their threads, to start the next ones warm. */
#define PARKED 4
#define PARKED_GRANT (512 * KIB)

#define OWNER_SLOTS 256
#define OWNER_PROBES 4

struct cache no_cache;

/* GCC takes the model from the definition. */
__thread struct thread this_thread
	__attribute__((tls_model("initial-exec"))) = { .cache = &no_cache };

static pthread_key_t exit_key;
static bool has_exit_key;
static struct cache *parked[PARKED];
static size_t cache_count;
static size_t shared_grants;

/*
 * A cache made in a thread's last round of destructors is never emptied. But
 * stacks are used again, and a thread with the same address proves the old one
 * gone, so it takes that cache over.
 */
static struct owner {
	struct thread *thread;
	struct cache *cache;
} owners[OWNER_SLOTS] LARGE;

/* The slot that holds @thread, near where this thread's address hashes to. */
static struct owner *owner_find(const struct thread *thread)
{
	size_t slot = seal_mix(0, (uintptr_t)&this_thread);

	for (size_t probe = 0; probe < OWNER_PROBES; probe++) {
		struct owner *owner = &owners[(slot + probe) % OWNER_SLOTS];

		if (peek(owner->thread) == thread)
			return owner;
	}
	return NULL;
}

static void owner_register(struct cache *cache)
{
	struct owner *owner = owner_find(NULL);
	struct thread *none = NULL;

	if (owner && __atomic_compare_exchange_n(
			     &owner->thread, &none, &this_thread, false,
			     __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
		poke(owner->cache, cache);
}

static void owner_unregister(void)
{
	struct owner *owner = owner_find(&this_thread);

	if (!owner)
		return;
	poke(owner->cache, NULL);
	__atomic_store_n(&owner->thread, NULL, __ATOMIC_RELEASE);
}

static inline void bin_evict(struct bin *bin, size_t index)
{
	struct object *object = bin_unlink(bin);

	if (index < SLAB_BINS)
		slab_free(map_slab((uintptr_t)object), object);
	else if (likely(tag_get(object) < TAG_LIMIT))
		heap_free_block(object, tag_get(object));
	else
		tlsf_report_misuse(TLSF_BAD_HEADER, object, 0);
}

static void cache_empty(struct cache *cache)
{
	for (size_t index = 1; index < BINS; index++) {
		struct bin *bin = &cache->bins[index];

		for (; bin->first; bin->room++)
			bin_evict(bin, index);
	}
}

static void cache_free(struct cache *cache)
{
	cache_empty(cache);
	bump(cache_count, -(size_t)1);
	bump(shared_grants, -excess(cache->granted, GRANT_FREE));
	heap_free_block((struct object *)cache, tag_get(cache));
}

static bool cache_park(struct cache *cache)
{
	for (size_t i = 0; i < PARKED && cache->granted <= PARKED_GRANT; i++) {
		struct cache *none = NULL;

		if (__atomic_compare_exchange_n(&parked[i], &none, cache, false,
						__ATOMIC_RELEASE,
						__ATOMIC_RELAXED))
			return true;
	}
	return false;
}

static struct cache *cache_unpark(void)
{
	struct cache *cache = NULL;

	for (size_t i = 0; i < PARKED && !cache; i++) {
		if (peek(parked[i]))
			cache = __atomic_exchange_n(&parked[i], NULL,
						    __ATOMIC_ACQUIRE);
	}
	return cache;
}

void cache_flush(void)
{
	struct cache *cache;

	cache_empty(this_thread.cache);
	for (size_t i = 0; i < PARKED && (cache = cache_unpark()); i++)
		cache_free(cache);
}

/*
 * Later destructors, and libc, go on calling without a cache. @cache may be one
 * that an earlier thread on this stack left behind.
 */
static void cache_destroy(void *cache)
{
	this_thread.cache = &no_cache;
	this_thread.uncached_calls = NEVER_CACHED;
	owner_unregister();
	if (!cache_park(cache))
		cache_free(cache);
}

/* Early, since libc keeps the first keys without allocating. */
void cache_start(void)
{
	has_exit_key = !pthread_key_create(&exit_key, cache_destroy);
}

static struct cache *cache_new(void)
{
	struct request request = { .size = sizeof(struct cache),
				   .align = CACHE_LINE };
	struct cache *cache = cache_unpark();

	if (cache)
		return cache;
	cache = serve_easily(&request);
	if (!cache)
		return NULL;
	bump(cache_count, 1);
	return memset(cache, 0, sizeof(*cache));
}

static COLD bool cache_create(void)
{
	struct owner *owner = owner_find(&this_thread);
	struct cache *cache = owner ? peek(owner->cache) : NULL;

	this_thread.uncached_calls = 0;
	if (!cache) {
		cache = cache_new();
		if (!cache)
			return false;
		owner_register(cache);
	}

	/* In this order, since pthread_setspecific() may allocate. */
	this_thread.cache = cache;
	if (!pthread_setspecific(exit_key, cache))
		return true;
	cache_destroy(cache);
	return false;
}

/* Only allocating makes a cache: libc frees in the midst of a thread's exit. */
static inline bool cache_ready(void)
{
	if (likely(this_thread.cache != &no_cache))
		return true;
	return settings_are_known() && !settings.plain && has_exit_key &&
	       this_thread.uncached_calls != NEVER_CACHED &&
	       ++this_thread.uncached_calls > UNCACHED_CALLS && cache_create();
}

static bool cache_grant(struct cache *cache, size_t bytes)
{
	size_t whole = settings.reserve ? settings.reserve : settings.limit;
	size_t own = excess(cache->granted + bytes, GRANT_FREE);
	size_t shared = own - excess(cache->granted, GRANT_FREE);

	if (cache->granted + bytes > GRANT_MAX)
		return false;
	if (whole && shared &&
	    (peek(shared_grants) + shared > whole / GRANT_SHARE ||
	     own > whole / GRANT_SHARE / (peek(cache_count) + 1)))
		return false;
	bump(shared_grants, shared);
	cache->granted += bytes;
	return true;
}

/*
 * Room helps a bin that refills by batches, or that swings from full to empty.
 * The second kind holds on to memory, so it gets a share of what is in use.
 */
static void bin_grow(struct bin *bin, size_t index)
{
	struct cache *cache = this_thread.cache;
	size_t size = bin_size(index);
	size_t bytes = bin->limit * size;
	size_t more = bin->limit + FIRST_BATCH - 1;

	if (index < SLAB_BINS && bytes < REFILL_BYTES) {
		if (cache_grant(cache, more * size))
			bin->limit += more;
		return;
	}
	more = bin->limit / 4u + 1;
	if (!bin->overflowed || bytes >= CHURN_BYTES ||
	    bin->limit >= CHURN_BLOCKS ||
	    cache->churn > CHURN_FREE + peek(usage.held) / CHURN_SHARE ||
	    !cache_grant(cache, more * size))
		return;
	cache->churn += more * size;
	bin->limit += more;
}

size_t cache_missed(size_t index)
{
	struct bin *bin;

	if (!cache_ready())
		return 0;
	bin = thread_bin(index);
	if (bin->misses < POPULAR_MISSES)
		bin->misses++;
	if (unlikely(bin->first) ||
	    (bin_size(index) > SMALL_MAX && !cache_is_popular(index)))
		return 0;
	bin_grow(bin, index);
	bin->overflowed = false;
	bin->room = bin->limit;
	return bin->room;
}

void cache_fill(size_t index, struct object *first, size_t count)
{
	struct bin *bin = thread_bin(index);

	bin->first = first;
	bin->room -= count;
}

/*
 * Each spill takes a cached block along and leaves no room in its place. So a
 * long run of frees empties the bin, whose old blocks would pin their slabs.
 */
static inline void bin_overflow(size_t index)
{
	struct bin *bin = thread_bin(index);

	if (this_thread.cache == &no_cache)
		return;
	bin->overflowed = true;
	if (bin->first)
		bin_evict(bin, index);
}

void cache_spill_object(struct object *object, struct slab *slab)
{
	size_t index = slab->bin;

	slab_free(slab, object);
	bin_overflow(index);
}

void cache_spill_block(struct object *object, uint64_t tag)
{
	heap_free_block(object, tag);
	if (tag_bin(tag) != NO_BIN)
		bin_overflow(tag_bin(tag));
}
