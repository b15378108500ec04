/* SPDX-License-Identifier: MIT */
/*
 * A thread's cache: one stack of free blocks per bin, used without any atomic.
 * A bin starts with no room, and earns it by being used.
 *
 * C1  Every cached block is marked, and counted by nobody else as free.
 * C2  A cache is whole after every store, though it may have lost a block. A
 *     crash handler uses it, and so may a new thread in a forked child.
 */
#ifndef PRELOAD_CACHE_H
#define PRELOAD_CACHE_H

#include "../blocks/blocks.h"

struct bin {
	struct object *first;
	int32_t room;	/* Blocks that it will still take, if above 0. */
	uint16_t size;	/* Every block in it holds this much. */
	uint16_t least; /* The smallest area block that it takes. */

	uint16_t capacity;
	uint16_t wanted;     /* The size, from when it is next empty. */
	uint16_t slow_calls; /* Since it last grew. */
	bool overflowed;     /* Since it last ran empty. */
	bool closed; /* It takes nothing: room leaves the capacity out. */
} __attribute__((aligned(32)));

/*
 * The slabs that a busy bin refills from, and no other thread does. So the
 * objects that a thread keeps replacing share no cache line with another's.
 */
#define KEPT_MOST 4

struct kept {
	uintptr_t slabs[KEPT_MOST];
	uintptr_t trail; /* The slab that a closed bin last freed into. */
	uint16_t trail_length;
	uint16_t places; /* Of slabs[], earned so far. */
};

struct cache {
	struct bin bins[BINS];
	struct kept kept[SLAB_BINS];
	size_t granted; /* Bytes that the bins and the kept slabs can hold. */
	size_t surplus; /* Bytes that it has lately spilled and not got back. */
	size_t next_to_ebb;
	size_t guests_freed; /* Since it last declined one. */
};

/* One call moves no more objects than this, to keep it short. */
#define BATCH 32

/* For C2: the stores before this come before those after it. */
static inline void in_order(void)
{
	__atomic_signal_fence(__ATOMIC_RELEASE);
}

static inline bool bin_has_room(const struct bin *bin)
{
	return bin->room > 0;
}

static inline bool bin_serves(const struct bin *bin, size_t size)
{
	return likely(bin->first) && likely((uint32_t)size <= bin->size);
}

static inline bool bin_serves_aligned(const struct bin *bin, size_t size,
				      size_t align)
{
	return bin_serves(bin, size) && !((uintptr_t)bin->first & (align - 1));
}

static inline void bin_push(struct bin *bin, struct object *object)
{
	object_link(object, bin->first);
	bin->room--;
	in_order();
	bin->first = object;
}

static inline void *bin_pop(struct bin *bin)
{
	struct object *object = bin->first;
	struct object *next = object_next(object);

	bin->first = next;
	bin->room++;
	in_order();
	return object_unmark(object);
}

/* Of threads that have none: every bin is both empty and full. */
extern HIDDEN const struct cache empty_cache;
#define NO_CACHE ((struct cache *)&empty_cache)

static inline size_t bin_batch(const struct bin *bin, size_t index)
{
	if (bin_is_small(index))
		return clamp_size(bin->capacity / 2, 1, BATCH);
	return bin_has_slabs(index) ? clamp_size(bin->capacity / 8, 1, 4) : 1;
}

static inline void bin_set_closed(struct bin *bin, bool closed)
{
	bin->room += (bin->closed - closed) * bin->capacity;
	bin->closed = closed;
}

static inline uintptr_t slab_unkeep(uintptr_t *place)
{
	uintptr_t slab = *place;

	*place = 0;
	in_order();
	return slab;
}

/* NULL if there is no memory. */
struct cache *cache_create(void);

/* Of an empty cache. */
void cache_destroy(struct cache *cache);

size_t cache_others_granted(const struct cache *cache);

/* A size that is asked for less often than this costs no slab. */
#define COLD_CALLS 6

void bin_grow(struct cache *cache, size_t index);

/* Only a small bin that is still filling grows without having overflowed. */
static inline void bin_note_slow_call(struct cache *cache, size_t index)
{
	struct bin *bin = &cache->bins[index];

	bin->slow_calls += bin->slow_calls < UINT16_MAX;
	if (bin->slow_calls >= COLD_CALLS &&
	    (bin->overflowed ||
	     (bin_is_small(index) && bin->capacity < 2 * BATCH)))
		bin_grow(cache, index);
}

/* A place to keep one more slab, or NULL. */
uintptr_t *kept_add_place(struct cache *cache, size_t index);

#endif
