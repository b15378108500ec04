// SPDX-License-Identifier: MIT
/* The calls of <tlsf/heap.h> on a whole heap. */
#include "internal/heaps_platform.h"

struct tlsf_stats tlsf_heap_stats(int index)
{
	void *pool = tlsf_heap_address_from_index(index);
	struct tlsf_stats stats = { 0 };

	if (pool)
		tlsf_pool_stats(pool, &stats);
	return stats;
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

	if (census.stats.capacity)
		tlsf_pool_walk(tlsf_heap_address_from_index(index),
			       census_count, &census);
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

static bool batch_next(struct batch *batch, void *pool)
{
	batch->count = 0;
	tlsf_pool_walk(pool, batch_note, batch);
	return batch->count;
}

/* A fresh pool would be quicker, but would lose added areas and hooks. */
EXPORT int tlsf_heap_init(int index)
{
	void *pool = tlsf_heap_address_from_index(index);
	struct batch batch = { .used = true };

	if (!pool)
		return -1;
	tlsf_pool_reclaim(pool, SIZE_MAX);
	while (batch_next(&batch, pool)) {
		for (size_t i = 0; i < batch.count; i++)
			tlsf_heap_free(index, batch.blocks[i].ptr);
	}
	tlsf_pool_reset_peak(pool);
	return 0;
}

EXPORT void tlsf_heap_print(int index, int (*print)(const char *format, ...))
{
	void *pool = tlsf_heap_address_from_index(index);
	struct batch batch = { .used = false };
	struct heap_outline outline;

	if (!tlsf_heap_outline(index, &outline))
		return;
	print("heap %d: id %d, %p to %p\n", index, outline.id,
	      (void *)outline.start, (void *)outline.end);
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
