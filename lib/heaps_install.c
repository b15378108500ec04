// SPDX-License-Identifier: MIT
/* Adding heaps and regions at run time, and giving out a heap's handle. */
#include "internal/heaps_table.h"
#include "internal/table.h"

static bool handles_are_out;

/*
 * A heap's first region is all its own unless another heap has a part of it.
 * Whoever has a handle can bring that about without telling us.
 */
static void heaps_review_homes(void)
{
	struct heap *heap;

	if (!tlsf_heaps_end_within &&
	    (!handles_are_out || tlsf_heap_count == 1))
		return;
	for_each_heap(heap) {
		heap->home = 0;
	}
}

/* The area of @pool that holds all of the @length bytes at @base, or NULL. */
static struct area *area_around(const struct pool *pool, const void *base,
				size_t length)
{
	struct area *area = tlsf_area_from(pool, (uintptr_t)base);

	if (area && area_holds(area, base) &&
	    length <= area_end(area) - (uintptr_t)base)
		return area;
	return NULL;
}

/* Whether a region is all inside one block that @pool has handed out. */
static bool pool_has_lent(const struct pool *pool, const void *base,
			  size_t length)
{
	const struct area *area = area_around(pool, base, length);
	struct block *block;
	struct view view;

	if (!area)
		return false;
	for_each_block(block, pool, area) {
		size_t offset = block_distance(block, base);

		if (offset >= block_size(block))
			continue;
		if (block == table_block(pool))
			return false;
		block_view(pool, block, &view);
		offset = block_distance(view.ptr, base);
		return view.used && offset < view.size &&
		       length <= view.size - offset;
	}
	return false;
}

static void heaps_end_within(void *ptr, struct pool **ended)
{
	size_t size = malloc_usable_size_ex(ptr, NULL);
	struct heap *heap;

	for_each_heap(heap) {
		if (block_distance(ptr, heap->pool) >= size)
			continue;
		if (ended)
			ended[heap - tlsf_heaps] = heap->pool;
		heap->pool = NULL;
	}
}

static bool heap_overlaps(const struct heap *heap, const void *base,
			  size_t length)
{
	const struct area *area = tlsf_area_from(heap->pool, (uintptr_t)base);

	return area && area->start < (uintptr_t)base + length;
}

/* False if the region would trample on a heap. */
static bool region_is_spare(const void *base, size_t length)
{
	const struct heap *heap;

	for_each_heap(heap) {
		if (!heap_overlaps(heap, base, length))
			continue;
		if (!pool_has_lent(heap->pool, base, length))
			return false;
		tlsf_heaps_end_within = heaps_end_within;
	}
	return true;
}

EXPORT int tlsf_heap_install(void *base, size_t length, int id)
{
	unsigned long state;
	int index;

	watch_prepare();
	state = heaps_enter();
	index = id ? tlsf_heap_count : 0;
	if (!region_is_spare(base, length) ||
	    !tlsf_heap_make(index, base, length, id))
		index = -1;
	else if (id)
		tlsf_heap_count++;
	heaps_review_homes();
	heaps_leave(state);
	return index;
}

EXPORT int tlsf_heap_lookup(int id)
{
	unsigned long state = heaps_enter();
	int index = tlsf_heap_index_of(id);

	heaps_leave(state);
	return index;
}

bool tlsf_heap_extend(void *base, size_t length)
{
	unsigned long state = heaps_enter();
	struct pool *pool = tlsf_heaps->pool;
	bool held = pool && area_around(pool, base, length);

	if (!held && region_is_spare(base, length))
		held = pool ? tlsf_area_add(pool, base, length, false) !=
				       (size_t)-1 :
			      tlsf_heap_make(0, base, length, 0);
	heaps_review_homes();
	heaps_leave(state);
	return held;
}

/*
 * Calls on a handle take the heaps' lock through hooks. A heap gets those only
 * here, so an image that never asks for a handle links none of their code.
 */
static void pool_share_lock(struct pool *pool)
{
	static struct hooks locking;

	if (hooks_are_own(pool->hooks))
		return;
	if (!locking.ops) {
		locking = tlsf_no_hooks;
		hooks_set_lock(&locking, tlsf_heaps_entrance.lock);
	}
	if (pool->hooks != &locking)
		pool_set_hooks(pool, &locking);
}

EXPORT void *tlsf_heap_address_from_index(int index)
{
	unsigned long state;
	struct pool *pool;
	void *handle = NULL;

	if (!index_is_possible(index))
		return NULL;
	state = heaps_enter();
	pool = tlsf_heaps[index].pool;
	if (pool) {
		pool_share_lock(pool);
		handle = (void *)tlsf_area_from(pool, (uintptr_t)pool)->start;
		handles_are_out = true;
		heaps_review_homes();
	}
	heaps_leave(state);
	return handle;
}
