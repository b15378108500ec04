/* SPDX-License-Identifier: MIT */
/*
 * A slab is an aligned pool block cut into objects of one size, with no
 * headers.
 *
 * Any thread frees into a slab by one swap of its state, without the heap. Only
 * the first free and the last concern the heap, which must list the slab or
 * take it back. Whoever does either sets PENDING in the same swap, and then has
 * the slab settled. Nothing else releases a slab, so it lasts until then.
 */
#ifndef PRELOAD_SLAB_H
#define PRELOAD_SLAB_H

#include "heap.h"

/* The state: the first free object's offset plus one, and the objects out. */
#define STATE_HEAD 0xffffu
#define STATE_OUT_ONE 0x10000u
#define STATE_OUT 0x7fff0000u
#define STATE_PENDING 0x80000000u

/* Long enough that little is left over, and short enough for STATE_HEAD. */
static inline size_t slab_length(size_t size)
{
	if (size <= SMALL_MAX)
		return SLAB_SIZE;
	return size <= 2 * SMALL_MAX ? 2 * SLAB_SIZE : 4 * SLAB_SIZE;
}

/*
 * Whether @ptr is the start of an object that has been carved. The product is
 * the object's number times a small constant if the size divides the offset,
 * and is otherwise huge. So it is for a record of some other address.
 */
static inline bool slab_holds(const struct slab *slab, const void *ptr)
{
	return ((uintptr_t)ptr - slab->start) * slab->reciprocal <
	       peek(slab->limit);
}

static inline struct object *slab_head(const struct slab *slab, uint32_t state)
{
	uint32_t head = state & STATE_HEAD;

	return head ? (struct object *)(slab->start + head - 1) : NULL;
}

static inline uint32_t state_head(const struct slab *slab,
				  const struct object *object)
{
	return object ? (uint32_t)((uintptr_t)object - slab->start) + 1 : 0;
}

/* On failure, updates @state. */
static inline bool slab_swap_state(struct slab *slab, uint32_t *state,
				   uint32_t new_state)
{
	if (!__libc_single_threaded)
		return __atomic_compare_exchange_n(
			&slab->state, state, new_state, true, __ATOMIC_ACQ_REL,
			__ATOMIC_ACQUIRE);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	poke(slab->state, new_state);
	return true;
}

/* @record is the one for @object's address. A slab's state is in its first. */
static inline void slab_free(struct slab *record, struct object *object)
{
	struct slab *slab = likely(slab_length(record->size) == SLAB_SIZE) ?
				    record :
				    map_slab(record->start);
	uint32_t state = peek(slab->state);
	uint32_t new_state;

	do {
		new_state = ((state & ~STATE_HEAD) - STATE_OUT_ONE) |
			    (uint32_t)((uintptr_t)object - slab->start + 1);
		if (unlikely(!(state & STATE_HEAD) || !(new_state & STATE_OUT)))
			new_state |= STATE_PENDING;
		object_link(object, slab_head(slab, state));
	} while (!slab_swap_state(slab, &state, new_state));
	if (unlikely(new_state & ~state & STATE_PENDING))
		heap_settle_slab(slab);
}

/* What a thread asks for when it first caches a size. */
#define FIRST_BATCH 5

/* Linked objects, the last of which links to NULL. */
struct batch {
	struct object *first;
	size_t count;
};

/* The caller of these holds the heap. */

/* From one to @most objects, in constant time. None if the pool is full. */
struct batch slab_alloc(struct heap *heap, size_t bin, size_t most);

void slab_settle(struct heap *heap, struct slab *slab);

/* What is free within the slabs. Walks those that are partly used. */
size_t slab_unused_bytes(const struct heap *heap);

#endif
