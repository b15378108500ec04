// SPDX-License-Identifier: MIT
#include "slab.h"

#include "span.h"

/* One call links no more new objects than this, to keep it short. */
#define CARVE_OBJECTS 32
#define CARVE_BYTES (4 * KIB)

/* This many objects end on a cache line, so batches of them share none. */
#define LINE_OBJECTS (CACHE_LINE / BIN_STEP)

/* The next block's header and tag take the end, so slabs tile exactly. */
static size_t slab_usable(size_t size)
{
	return slab_length(size) - BLOCK_ALIGN;
}

/* In every record of the slab, since free looks at only one. */
static inline void slab_set_limit(struct slab *slab, uint32_t limit)
{
	poke(slab->limit, limit);
	for (size_t at = SLAB_SIZE; at < slab_length(slab->size);
	     at += SLAB_SIZE)
		poke(map_slab(slab->start + at)->limit, limit);
}

static void ring_append(struct slab **ring, struct slab *slab)
{
	struct slab *first = *ring;

	if (!first) {
		*ring = slab->next = slab->prev = slab;
		return;
	}
	slab->next = first;
	slab->prev = first->prev;
	first->prev->next = slab;
	first->prev = slab;
}

static void ring_remove(struct slab **ring, struct slab *slab)
{
	slab->prev->next = slab->next;
	slab->next->prev = slab->prev;
	if (*ring == slab)
		*ring = slab->next == slab ? NULL : slab->next;
	slab->next = NULL;
}

static struct slab *slab_create(struct heap *heap, size_t bin)
{
	size_t size = bin_size(bin);
	struct object *memory =
		span_alloc(heap, slab_usable(size), SLAB_SIZE, NULL);
	uintptr_t reciprocal = UINTPTR_MAX / size + 2;
	size_t at = slab_length(size);
	struct slab *slab;

	if (!memory)
		return NULL;
	do {
		at -= SLAB_SIZE;
		slab = map_slab((uintptr_t)memory + at);
		slab->start = (uintptr_t)memory;
		slab->reciprocal = reciprocal;
		slab->size = (uint16_t)size;
		slab->bin = (uint16_t)bin;
	} while (at);
	slab->heap_id = (uint16_t)heap->id;
	slab->carved = 0;
	slab->next = NULL;
	poke(slab->state, 0);
	return slab;
}

static struct batch slab_carve(struct heap *heap, struct slab *slab,
			       size_t most)
{
	uint32_t size = slab->size;
	uint32_t offset = slab->carved * size;
	struct batch batch = { (struct object *)(slab->start + offset),
			       min_size(most, CARVE_OBJECTS) };
	uint32_t bytes = min_size(slab_usable(size) - offset,
				  max_size(size, CARVE_BYTES));
	uint32_t state = peek(slab->state);
	uintptr_t at = slab->start + offset;

	if (batch.count * size > bytes)
		batch.count = bytes / size;
	if (batch.count > LINE_OBJECTS)
		batch.count -= (slab->carved + batch.count) % LINE_OBJECTS;
	for (size_t left = batch.count; --left; at += size)
		object_link((struct object *)at, (struct object *)(at + size));
	object_link((struct object *)at, NULL);

	slab->carved += batch.count;
	slab_set_limit(slab,
		       (uint32_t)(slab->carved * size * slab->reciprocal));
	while (!slab_swap_state(slab, &state,
				state + (uint32_t)batch.count * STATE_OUT_ONE))
		;
	heap->carving[slab->bin] =
		(slab->carved + 1u) * size > slab_usable(size) ? NULL : slab;
	return batch;
}

/* Takes the whole free list if it is at most @most long, or else one object. */
static struct batch slab_take(struct heap *heap, struct slab *slab, size_t most)
{
	uint32_t state = __atomic_load_n(&slab->state, __ATOMIC_ACQUIRE);
	struct object *next;
	struct batch batch;

	do {
		batch.first = slab_head(slab, state);
		batch.count =
			slab->carved - (state & STATE_OUT) / STATE_OUT_ONE;
		next = NULL;
		if (batch.count > most) {
			batch.count = 1;
			next = object_next(batch.first);
		}
	} while (!slab_swap_state(
		slab, &state,
		(state & ~STATE_HEAD) + state_head(slab, next) +
			(uint32_t)batch.count * STATE_OUT_ONE));
	if (next)
		object_link(batch.first, NULL);
	else
		ring_remove(&heap->partial[slab->bin], slab);
	return batch;
}

struct batch slab_alloc(struct heap *heap, size_t bin, size_t most)
{
	struct slab *slab = heap->partial[bin];

	/* A thread's first objects are new, not neighbours of another's. */
	if (slab && !(most == FIRST_BATCH && bin_size(bin) % CACHE_LINE &&
		      heap->carving[bin]))
		return slab_take(heap, slab, most);
	slab = heap->carving[bin] ? heap->carving[bin] : slab_create(heap, bin);
	if (!slab)
		return (struct batch){ NULL, 0 };
	return slab_carve(heap, slab, most);
}

void slab_settle(struct heap *heap, struct slab *slab)
{
	struct slab **ring = &heap->partial[slab->bin];
	uint32_t state = peek(slab->state);

	while (!slab_swap_state(slab, &state, state & ~STATE_PENDING))
		;
	if (state & STATE_OUT) {
		if (state & STATE_HEAD && !slab->next)
			ring_append(ring, slab);
		return;
	}
	if (slab->next)
		ring_remove(ring, slab);
	if (heap->carving[slab->bin] == slab)
		heap->carving[slab->bin] = NULL;
	slab_set_limit(slab, 0);
	object_bury((struct object *)slab->start);
	span_free(heap, block_of((void *)slab->start));
}

static size_t slab_unused(const struct slab *slab)
{
	return slab_length(slab->size) - (peek(slab->state) & STATE_OUT) /
						 STATE_OUT_ONE *
						 (size_t)slab->size;
}

size_t slab_unused_bytes(const struct heap *heap)
{
	size_t unused = 0;

	for (size_t bin = 1; bin < SLAB_BINS; bin++) {
		const struct slab *first = heap->partial[bin];

		if (heap->carving[bin] && !heap->carving[bin]->next)
			unused += slab_unused(heap->carving[bin]);
		for (const struct slab *slab = first; slab;
		     slab = slab->next == first ? NULL : slab->next)
			unused += slab_unused(slab);
	}
	return unused;
}
