// SPDX-License-Identifier: MIT
#include "heap.h"

#include "budget.h"
#include "deferred.h"
#include "region.h"
#include "slab.h"
#include "span.h"
#include "system.h"

/* More than one, so that a backlog shrinks while frees keep coming. */
#define DRAINS_PER_CALL 2

struct heaps heaps LARGE;
static struct heap first_heap LARGE;

static struct heap *heap_init(struct heap *heap, size_t id)
{
	heap->id = id;
	pool_set_table(&heap->pool, &heap->heads[CLASS_FIRST], CLASS_FIRST);
	return heap;
}

void heap_start(void)
{
	heaps.all[0] = heap_init(&first_heap, 0);
	heaps.count = 1;
}

/* Racing threads may each make heap @id. One of them is kept. */
static struct heap *heap_get_or_make(size_t id)
{
	struct heap *heap = heap_by_id(id);
	struct heap *made;

	if (heap)
		return heap;
	made = system_map(sizeof(*made));
	if (!made || __atomic_compare_exchange_n(
			     &heaps.all[id], &heap, heap_init(made, id), false,
			     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
		return made;
	system_unmap(made, sizeof(*made));
	return heap;
}

void heap_prepare(size_t count, void (*visit)(struct range range))
{
	for (size_t id = 0; id < HEAPS_MAX; id++) {
		struct heap *heap =
			id < count ? heap_get_or_make(id) : heap_by_id(id);

		if (!heap)
			return;
		visit((struct range){ (uintptr_t)heap, (uintptr_t)(heap + 1) });
	}
}

struct heap *heap_enter_another(void)
{
	size_t count = heap_count();
	size_t id = this_thread.heap ? this_thread.heap->id + 1 : 0;
	struct heap *heap;

	for (size_t tried = 0; tried < count; tried++, id++) {
		heap = heap_by_id(id < count ? id : id - count);
		if (heap_try_lock(heap))
			return this_thread.heap = heap;
	}
	for (id = count; id < HEAPS_MAX && (heap = heap_get_or_make(id));
	     id++) {
		count = id;
		__atomic_compare_exchange_n(&heaps.count, &count, id + 1, false,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
		if (heap_try_lock(heap))
			return this_thread.heap = heap;
	}
	return NULL;
}

/* A block sits a tag short of alignment, which a slab's queue node does not. */
static struct slab *queued_slab(struct block *node)
{
	if ((uintptr_t)node % BLOCK_ALIGN)
		return NULL;
	return (struct slab *)block_at(node, -offsetof(struct slab, queued));
}

size_t heap_drain(struct heap *heap, size_t most)
{
	size_t drained = 0;

	for (; most && deferred_pending(&heap->deferred); most--) {
		struct block *node = deferred_pop(&heap->deferred);

		if (!node)
			continue;
		if (queued_slab(node))
			slab_settle(heap, queued_slab(node));
		else
			span_free(heap, node);
		drained++;
	}
	return drained;
}

/* A heap that everyone has left would keep its queue. Stays until done. */
static void heap_visit_next(void)
{
	size_t id = this_thread.next_visit;
	struct heap *heap;

	if (id >= heap_count())
		id = 0;
	heap = heap_by_id(id);
	if (deferred_pending(&heap->deferred) && !peek(heap->last_user) &&
	    heap_try_lock(heap)) {
		heap_drain(heap, DRAINS_PER_CALL);
		heap_unlock(heap);
	} else {
		if (deferred_pending(&heap->deferred))
			poke(heap->last_user, NULL);
		id++;
	}
	this_thread.next_visit = (uint16_t)id;
}

void heap_do_chores(struct heap *heap)
{
	bool tick = !(heap->calls % HEAP_TICK);

	heap_drain(heap, DRAINS_PER_CALL);
	heap_unlock(heap);
	heap_visit_next();
	if (unlikely(tick)) {
		budget_tick(HEAP_TICK);
		if (excess(peek(usage.warm), budget_now()) > MIB)
			region_purge(budget_now(), MIB);
	}
}

void heap_free_block(struct object *object, uint64_t tag)
{
	struct heap *heap = heap_by_id(tag_heap_id(tag));

	object_bury(object);
	if (unlikely(!heap_try_lock(heap))) {
		deferred_push(&heap->deferred, block_of(object));
		return;
	}
	span_free(heap, block_of(object));
	heap_leave(heap);
}

void heap_settle_slab(struct slab *slab)
{
	struct heap *heap = heap_by_id(slab->heap_id);

	if (unlikely(!heap_try_lock(heap))) {
		deferred_push(&heap->deferred, &slab->queued);
		return;
	}
	slab_settle(heap, slab);
	heap_leave(heap);
}
