// SPDX-License-Identifier: MIT
/* The order is: own heap, warm grains, an idle heap, and then fresh memory. */
#include "request.h"

#include "cache.h"
#include "huge.h"
#include "reserve.h"
#include "slab.h"
#include "span.h"
#include "system.h"

#define DRAINS_BEFORE_GROWING 8

/* The holder of a heap may be this very thread, or lost in a fork. */
#define WAIT_ROUNDS 200
#define WAIT_NANOSECONDS 500000

static inline bool wants_slab(const struct request *request)
{
	return request->bin - 1 < SLAB_BINS - 1;
}

static inline void *heap_serve(struct heap *heap, struct request *request)
{
	struct object *object;

	if (wants_slab(request)) {
		struct batch batch =
			slab_alloc(heap, request->bin, request->extra + 1);

		object = batch.first;
		if (batch.count > 1)
			cache_fill(request->bin, object_next(object),
				   batch.count - 1);
	} else {
		object = span_alloc(heap, request->size, request->align,
				    &request->zeros);
		if (object)
			tag_set(object, heap->id, request->bin);
	}
	if (!object)
		return NULL;
	poke(heap->last_user, &this_thread);
	return object_hand_out(object);
}

static void *heap_grow_and_serve(struct heap *heap, struct request *request,
				 struct span (*take)(size_t least, size_t most))
{
	bool grown =
		wants_slab(request) ?
			span_grow(heap, slab_length(request->size), SLAB_SIZE,
				  take) :
			span_grow(heap, request->size, request->align, take);

	return grown ? heap_serve(heap, request) : NULL;
}

/*
 * Looks at one other heap in turn, and moves there if it has room and nobody
 * else has allocated from it since the last look. Otherwise the holes in a heap
 * that its threads have left would never be filled.
 */
static void *idle_heap_serve(const struct heap *own, struct request *request)
{
	struct heap *heap = heap_by_id(this_thread.next_look++ % heap_count());
	const struct thread *user;
	void *ptr;

	if (heap == own)
		heap = heap_by_id(this_thread.next_look++ % heap_count());
	user = peek(heap->last_user);
	if (user && user != &this_thread) {
		poke(heap->last_user, NULL);
		return NULL;
	}
	if (!heap_try_lock(heap))
		return NULL;
	heap_drain(heap, DRAINS_BEFORE_GROWING);
	ptr = heap_serve(heap, request);
	if (ptr)
		this_thread.heap = heap;
	heap_unlock(heap);
	return ptr;
}

static NOINLINE void *heap_serve_full(struct heap *heap,
				      struct request *request, bool may_map)
{
	void *ptr = NULL;

	if (heap_drain(heap, DRAINS_BEFORE_GROWING))
		ptr = heap_serve(heap, request);
	if (!ptr)
		ptr = heap_grow_and_serve(heap, request, region_take_warm);
	if (!ptr)
		ptr = idle_heap_serve(heap, request);
	if (ptr || !may_map)
		return ptr;
	if (!huge_suits(request->size + request->align, request->growing))
		return heap_grow_and_serve(heap, request, region_take_fresh);
	request->zeros = (struct range){ 0, UINTPTR_MAX };
	ptr = huge_alloc(request->size, request->align);
	if (!ptr)
		request->zeros.end = 0;
	return ptr;
}

static inline void *serve_once(struct request *request, bool may_map)
{
	struct heap *heap = heap_enter();
	void *ptr;

	if (unlikely(!heap))
		return NULL;
	ptr = heap_serve(heap, request);
	if (unlikely(!ptr))
		ptr = heap_serve_full(heap, request, may_map);
	heap_leave(heap);
	return ptr;
}

void *serve_easily(struct request *request)
{
	return serve_once(request, !reserve_is_whole());
}

static void *heap_give_up(struct heap *heap, struct request *request)
{
	(void)request;
	span_give_all(heap);
	return NULL;
}

/* A hole whose grains were given back holds more than those grains alone. */
static void *heap_rejoin_and_serve(struct heap *heap, struct request *request)
{
	void *ptr = NULL;

	while (!ptr && span_rejoin(heap, request->size))
		ptr = heap_serve(heap, request);
	span_give_all(heap);
	return ptr;
}

/*
 * Does each heap's deferred frees and then @attempt, until that returns a
 * block. Counts the busy heaps.
 */
static void *heaps_sweep(void *(*attempt)(struct heap *heap,
					  struct request *request),
			 struct request *request, size_t *busy)
{
	void *ptr = NULL;

	*busy = 0;
	for (size_t id = 0; id < heap_count() && !ptr; id++) {
		struct heap *heap = heap_by_id(id);

		if (!heap_try_lock(heap)) {
			*busy += peek(heap->lock) != HEAP_STUCK;
			continue;
		}
		heap_drain(heap, SIZE_MAX);
		ptr = attempt(heap, request);
		if (ptr)
			this_thread.heap = heap;
		heap_unlock(heap);
	}
	return ptr;
}

void serve_collect(void)
{
	size_t busy;

	cache_flush();
	heaps_sweep(heap_give_up, NULL, &busy);
}

/* The next unlock clears the mark. Until then, nobody waits for these again. */
static void heaps_mark_stuck(void)
{
	for (size_t id = 0; id < heap_count(); id++) {
		int busy = HEAP_BUSY;

		__atomic_compare_exchange_n(&heap_by_id(id)->lock, &busy,
					    HEAP_STUCK, false, __ATOMIC_RELAXED,
					    __ATOMIC_RELAXED);
	}
}

static void *serve_from_anywhere(struct request *request, size_t *busy)
{
	void *ptr = heaps_sweep(heap_serve, request, busy);

	if (ptr)
		return ptr;
	heaps_sweep(heap_give_up, NULL, busy);
	ptr = serve_once(request, false);
	if (!ptr && !wants_slab(request))
		ptr = heaps_sweep(heap_rejoin_and_serve, request, busy);
	if (!ptr)
		ptr = serve_once(request, true);
	if (!ptr && region_unmap_free(request->size + request->align))
		ptr = serve_once(request, true);
	return ptr;
}

static COLD void *serve_at_all_costs(struct request *request)
{
	/* A bare block may fit where a slab does not. */
	struct request bare = { .size = request->size,
				.align = request->align };

	cache_flush();
	for (size_t round = 0; round < WAIT_ROUNDS; round++) {
		size_t busy;
		void *ptr = serve_from_anywhere(request, &busy);

		if (!ptr && wants_slab(request))
			ptr = serve_from_anywhere(&bare, &busy);
		if (ptr || !busy)
			return ptr;

		/* No heap could be holding that much. */
		if (request->size / 2 > system_mapped())
			return NULL;
		system_sleep(WAIT_NANOSECONDS);
	}
	heaps_mark_stuck();
	return NULL;
}

void *serve(struct request *request)
{
	void *ptr = serve_easily(request);

	return likely(ptr) ? ptr : serve_at_all_costs(request);
}
