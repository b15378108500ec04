// SPDX-License-Identifier: MIT
/*
 * Starts the heaps, and finds the pool of an id or a block. A block carries no
 * mark of its heap: the innermost area around it tells, since a heap may live
 * in a block of another.
 */
#include "internal/heaps_table.h"

struct heap tlsf_heaps[HEAPS_MAX];
int tlsf_heap_count;
void (*tlsf_heaps_end_within)(void *ptr, struct pool **ended);

int tlsf_heap_index_of(int id)
{
	for (int index = 0; index < tlsf_heap_count; index++) {
		if (tlsf_heaps[index].pool && tlsf_heaps[index].id == id)
			return index;
	}
	return -1;
}

/* Hooks that a pool starts with get the lock now, while nobody reads them. */
static bool heap_publish(struct heap *heap, struct pool *pool, int id)
{
	if (watching() && !tlsf_hooks_edit(pool))
		return false;
	if (pool->hooks)
		hooks_set_lock((struct hooks *)pool->hooks,
			       tlsf_heaps_entrance.lock);
	*heap = (struct heap){ pool, block_distance(pool, pool->areas), id };
	return true;
}

bool tlsf_heap_make(int index, void *base, size_t length, int id)
{
	return index < HEAPS_MAX && !index == !id &&
	       tlsf_heap_index_of(id) < 0 &&
	       tlsf_pool_init(base, length) != (size_t)-1 &&
	       heap_publish(&tlsf_heaps[index], pool_of(base), id);
}

#ifdef TLSF_LINUX

/* If mapping fails, the next call tries again. */
static void heaps_start(void)
{
	struct pool *pool = tlsf_heap_pool_create();

	if (!tlsf_heap_count)
		tlsf_heap_count = 1;
	if (pool)
		heap_publish(tlsf_heaps, pool, 0);
}

#else

#pragma weak tlsf_heap_table
#pragma weak tlsf_rtos_port
#pragma weak tlsf_libc_port

/*
 * The heaps so far are those of the entries before @entry. Asking their pools
 * would link the search of areas into every image.
 */
static bool entry_is_spare(const struct tlsf_heap_entry *entry)
{
	const struct tlsf_heap_entry *other = tlsf_heap_table;

	for (const struct heap *heap = tlsf_heaps; other < entry;
	     other++, heap++) {
		if (heap->pool &&
		    (block_distance(other->base, entry->base) < other->length ||
		     block_distance(entry->base, other->base) < entry->length))
			return false;
	}
	return true;
}

/* A bad entry keeps its index, so that the others have the ones expected. */
static void heaps_start(void)
{
	const struct tlsf_heap_entry *entry = tlsf_heap_table;
	const struct heap_port *port = &tlsf_rtos_port;

	if (tlsf_heap_count)
		return;
	for (; entry && entry->base && tlsf_heap_count < HEAPS_MAX; entry++) {
		if (entry_is_spare(entry))
			tlsf_heap_make(tlsf_heap_count, entry->base,
				       entry->length, entry->id);
		tlsf_heap_count++;
	}
	if (tlsf_heap_count)
		return;
	tlsf_heap_count = 1;
	if (!port || !port->start)
		port = &tlsf_libc_port;
	if (port)
		tlsf_heap_make(0, port->start,
			       block_distance(port->start, port->end), 0);
}

#endif

COLD struct pool *tlsf_heap_start(const struct heap *heap)
{
	if (!tlsf_heaps->pool)
		heaps_start();
	return heap->pool;
}

struct pool *tlsf_heap_pool_around(const void *ptr)
{
	const struct heap *heap;
	struct pool *pool = NULL;
	uintptr_t innermost = 0;

	for_each_heap(heap) {
		const struct area *area = tlsf_area_holding(heap->pool, ptr);

		if (area && area->start > innermost) {
			innermost = area->start;
			pool = heap->pool;
		}
	}
	return pool;
}
