// SPDX-License-Identifier: MIT
/* The calls of <tlsf/heap.h> on a whole heap. */
#include "internal/heaps_table.h"

/* Blocks noted on the stack at a time. */
#define HEAP_BATCH_MAX (PLATFORM_IS_ROOMY ? 512 : 16)

static struct tlsf_stats stats_of_heap(const struct heap *heap)
{
	const struct pool *pool = heap->pool;

	return pool ? pool_stats(pool) : (struct tlsf_stats){ 0 };
}

struct tlsf_stats tlsf_heap_peek(void)
{
	return stats_of_heap(tlsf_heaps);
}

struct tlsf_stats tlsf_heap_stats(int index)
{
	unsigned long state = heaps_enter();
	struct tlsf_stats stats = { 0 };

	if (index_is_possible(index))
		stats = stats_of_heap(&tlsf_heaps[index]);
	heaps_leave(state);
	return stats;
}

void tlsf_heap_reset_peak(int index)
{
	unsigned long state = heaps_enter();
	struct pool *pool = tlsf_heaps[index].pool;

	if (pool)
		pool->peak = pool->used;
	heaps_leave(state);
}

static int saturated(size_t bytes)
{
	return (int)min_size(bytes, INT_MAX);
}

EXPORT int tlsf_heap_space_unused(int index)
{
	struct tlsf_stats stats = tlsf_heap_stats(index);

	return stats.capacity ? saturated(stats.free) : -1;
}

EXPORT int tlsf_heap_peak_size(int index)
{
	struct tlsf_stats stats = tlsf_heap_stats(index);

	return stats.capacity ? saturated(stats.peak) : -1;
}

/* NULL for a bad index. Unlike a handle, this leaves the pool without hooks. */
static struct pool *pool_at(int index)
{
	unsigned long state = heaps_enter();
	struct pool *pool =
		index_is_possible(index) ? tlsf_heaps[index].pool : NULL;

	heaps_leave(state);
	return pool;
}

static int census_count(void *ptr, size_t size, int used, void *context)
{
	struct heap_census *census = context;

	(void)ptr;
	if (used)
		return 0;
	if (!census->free_blocks++ || size < census->smallest)
		census->smallest = size;
	census->largest = max_size(census->largest, size);
	return 0;
}

struct heap_census tlsf_heap_census(int index)
{
	struct heap_census census = { .stats = tlsf_heap_stats(index) };
	struct pool *pool = pool_at(index);

	if (pool)
		tlsf_walk(pool, &tlsf_heaps_entrance, census_count, &census);
	return census;
}

/* A walk holds the lock, so blocks are noted, and dealt with after it. */
struct batch {
	bool used;	 /* The kind of block wanted. */
	uintptr_t after; /* The last one noted. */
	size_t count;
	struct {
		void *ptr;
		size_t size;
	} blocks[HEAP_BATCH_MAX];
};

static int batch_note(void *ptr, size_t size, int used, void *context)
{
	struct batch *batch = context;

	if (!used == batch->used || (uintptr_t)ptr <= batch->after)
		return 0;
	batch->after = (uintptr_t)ptr;
	batch->blocks[batch->count].ptr = ptr;
	batch->blocks[batch->count].size = size;
	return ++batch->count == HEAP_BATCH_MAX;
}

static bool batch_next(struct batch *batch, struct pool *pool)
{
	batch->count = 0;
	tlsf_walk(pool, &tlsf_heaps_entrance, batch_note, batch);
	return batch->count;
}

/* A fresh pool would be quicker, but would lose added areas and hooks. */
EXPORT int tlsf_heap_init(int index)
{
	struct pool *pool = pool_at(index);
	struct batch batch = { .used = true };

	if (!pool)
		return -1;
	tlsf_pool_reclaim(pool, SIZE_MAX);
	while (batch_next(&batch, pool)) {
		for (size_t i = 0; i < batch.count; i++)
			tlsf_heap_free(index, batch.blocks[i].ptr);
	}
	tlsf_heap_reset_peak(index);
	return 0;
}

EXPORT void tlsf_heap_print(int index, int (*print)(const char *format, ...))
{
	struct pool *pool = pool_at(index);
	struct batch batch = { .used = false };
	uintptr_t start, end = 0;
	const struct area *area;
	unsigned long state;

	if (!pool)
		return;
	state = heaps_enter();
	start = tlsf_area_from(pool, 0)->start;
	for_each_area(area, pool)
		end = area_end(area);
	heaps_leave(state);
	print("heap %d: id %d, %p to %p\n", index, tlsf_heaps[index].id,
	      (void *)start, (void *)end);
	while (batch_next(&batch, pool)) {
		for (size_t i = 0; i < batch.count; i++)
			print("  %p free %lu\n", batch.blocks[i].ptr,
			      (unsigned long)batch.blocks[i].size);
	}
}

EXPORT void tlsf_heap_print_heaps(int (*print)(const char *format, ...))
{
	for (int index = 0; index < HEAPS_MAX; index++)
		tlsf_heap_print(index, print);
}
