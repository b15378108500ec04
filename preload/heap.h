/* SPDX-License-Identifier: MIT */
/*
 * A heap is a TLSF pool, its slabs, and a lock that nobody waits for (P1).
 * Heaps belong to no thread: each uses the one that it used last, and moves on
 * when that is busy. So there are about as many as threads running at once.
 */
#ifndef PRELOAD_HEAP_H
#define PRELOAD_HEAP_H

#include "bins.h"
#include "map.h"
#include "object.h"
#include "pool.h"

#define HEAPS_MAX 1024

_Static_assert(HEAPS_MAX << TAG_BIN_BITS <= TAG_LIMIT, "a tag names any heap");

enum {
	HEAP_FREE,
	HEAP_BUSY,
	HEAP_STUCK /* Busy, and already waited for in vain. */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a line apart. */
struct heap {
	/* Blocks and slabs left by those who found the heap busy. */
	_Alignas(CACHE_LINE) struct block *deferred;
	size_t id;

	_Alignas(CACHE_LINE) int lock;
	unsigned int calls;
	const struct thread *last_user; /* NULL if none since someone looked. */
	size_t give_below;  /* Keep all grains until use falls below this. */
	bool shrinking;	    /* Mostly empty at some time since it last grew. */
	struct range zeros; /* Free, and untouched since it came clean. */
	struct pool pool;

	struct slab *partial[SLAB_BINS]; /* Rings, oldest first. */
	struct slab *carving[SLAB_BINS];
	struct block *heads[CLASS_COUNT];
};

struct thread {
	struct cache *cache;
	struct heap *heap;
	uint16_t next_visit;
	uint16_t next_look;
	uint8_t uncached_calls;
};

extern HIDDEN __thread struct thread this_thread
	__attribute__((tls_model("initial-exec")));

struct heaps {
	size_t count; /* Those that threads have needed so far. */
	struct heap *all[HEAPS_MAX];
};

extern HIDDEN struct heaps heaps;

static inline size_t heap_count(void)
{
	return __atomic_load_n(&heaps.count, __ATOMIC_ACQUIRE);
}

static inline struct heap *heap_by_id(size_t id)
{
	return __atomic_load_n(&heaps.all[id], __ATOMIC_ACQUIRE);
}

/* A lone thread still sets the lock, since a signal handler may call in. */
static inline bool heap_try_lock(struct heap *heap)
{
	int expected = HEAP_FREE;

	if (unlikely(peek(heap->lock) != HEAP_FREE))
		return false;
	if (!__libc_single_threaded)
		return __atomic_compare_exchange_n(
			&heap->lock, &expected, HEAP_BUSY, false,
			__ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
	poke(heap->lock, HEAP_BUSY);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	return true;
}

static inline void heap_unlock(struct heap *heap)
{
	__atomic_store_n(&heap->lock, HEAP_FREE, __ATOMIC_RELEASE);
}

/* Sets up the first heap. */
void heap_start(void);

/* Makes heaps ahead of need, and calls @visit for the memory of each. */
void heap_prepare(size_t count, void (*visit)(struct range range));

/* Locks some other heap, a new one if all are busy. NULL if there is none. */
struct heap *heap_enter_another(void);

static inline struct heap *heap_enter(void)
{
	struct heap *heap = this_thread.heap;

	return likely(heap && heap_try_lock(heap)) ? heap :
						     heap_enter_another();
}

/* Does up to @most of the deferred frees. Returns how many. */
size_t heap_drain(struct heap *heap, size_t most);

void heap_do_chores(struct heap *heap);

/* Heap calls between two looks at whether retained memory lies idle. */
#define HEAP_TICK 1024

/* Unlocks, after a bounded share of the work that others left. */
static inline void heap_leave(struct heap *heap)
{
	if (likely(++heap->calls % HEAP_TICK && !peek(heap->deferred) &&
		   peek(heaps.count) == 1))
		heap_unlock(heap);
	else
		heap_do_chores(heap);
}

/* Frees a pool block, now or by way of the heap's queue. */
void heap_free_block(struct object *object, uint64_t tag);

/* Has the slab's heap look at it, now or by way of its queue. */
void heap_settle_slab(struct slab *slab);

#endif
