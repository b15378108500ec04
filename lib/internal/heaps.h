/* SPDX-License-Identifier: MIT */
/* What the files behind <tlsf/heap.h> share with each other and the ports. */
#ifndef TLSF_HEAPS_H
#define TLSF_HEAPS_H

#include "../tlsf.h"
#include "entrance.h"
#include "platform.h"

#define TLSF_NO_SHORT_NAMES 1
#include "../tlsf/heap.h"

/* What a port offers the heaps. @start is NULL if it has no memory. */
struct heap_port {
	struct tlsf_lock lock;
	void *start;
	void *end;
};

extern const struct heap_port tlsf_rtos_port;
extern const struct heap_port tlsf_libc_port;

/*
 * The lwIP port's lock, which keeps interrupt handlers out too. Its own masks
 * one core's. A port for a kernel on several cores defines a better one.
 */
unsigned long tlsf_handlers_lock(void *context);
void tlsf_handlers_unlock(void *context, unsigned long state);

/* heaps_lock.c */

extern struct entrance tlsf_heaps_entrance;

/* On Linux the lock is known, and can be inlined. */
ALWAYS_INLINE unsigned long heaps_lock(void)
{
	if (PLATFORM_HAS_LOCK)
		return platform_lock(NULL);
	return tlsf_heaps_entrance.lock.take(NULL);
}

ALWAYS_INLINE void heaps_unlock(unsigned long state)
{
	if (PLATFORM_HAS_LOCK)
		platform_unlock(NULL, state);
	else
		tlsf_heaps_entrance.lock.release(NULL, state);
}

/* heaps_table.c, under the lock */

struct heap {
	struct pool *pool; /* NULL if the index is bad, or before any use. */
	size_t home; /* Bytes from there whose blocks are surely this heap's. */
	int id;
};

extern struct heap tlsf_heaps[];

COLD struct pool *tlsf_heap_start(const struct heap *heap);

ALWAYS_INLINE struct pool *heap_pool(const struct heap *heap)
{
	return likely(heap->pool) ? heap->pool : tlsf_heap_start(heap);
}

/* heaps_install.c */

/* Gives heap 0 a region, unless it has it already. False for a bad one. */
bool tlsf_heap_extend(void *base, size_t length);

/* heaps_calls.c */

/* Under the lock. After a NULL, tlsf_heap_alloc_rest() has to follow. */
ALWAYS_INLINE void *heap_try_alloc(const struct heap *heap, size_t size,
				   size_t align)
{
	struct pool *pool = heap_pool(heap);

	if (unlikely(!pool))
		return NULL;
	if (align <= WORD)
		return tlsf_try_alloc(size, pool);
	if (align <= _Alignof(max_align_t))
		return tlsf_try_alloc_max_aligned(size, pool);
	return tlsf_try_alloc_aligned(size, pool, align);
}

/* This and the next are entered with the lock held, and release it. */
COLD void *tlsf_heap_alloc_rest(const struct heap *heap, size_t size,
				size_t align, unsigned long state);

/* Frees a block of any heap, and soonest one in the first region of @heap. */
void tlsf_heap_free_locked(void *ptr, unsigned long state,
			   const struct heap *heap);

ALWAYS_INLINE void *heap_alloc(const struct heap *heap, size_t size,
			       size_t align)
{
	unsigned long state = heaps_lock();
	void *ptr = heap_try_alloc(heap, size, align);

	if (unlikely(!ptr))
		return tlsf_heap_alloc_rest(heap, size, align, state);
	heaps_unlock(state);
	return ptr;
}

ALWAYS_INLINE void heap_release(const struct heap *heap, void *ptr)
{
	if (likely(ptr))
		tlsf_heap_free_locked(ptr, heaps_lock(), heap);
}

/* As memalign_ex(). NULL for a bad index. */
void *tlsf_heap_memalign(int index, size_t align, size_t size);

/* As malloc_usable_size_ex(), for a block of any heap. */
size_t tlsf_heap_usable_size(void *ptr);

/* heaps_inspect.c */

struct heap_census {
	struct tlsf_stats stats;
	size_t free_blocks;
	size_t smallest; /* Usable sizes of free blocks; 0 if there is none. */
	size_t largest;
};

/* All zero for a bad index. */
struct tlsf_stats tlsf_heap_stats(int index);

/* Those of heap 0, read without the lock. All zero before its first use. */
struct tlsf_stats tlsf_heap_peek(void);

/* Lowers the peak of a heap, whose index is good, to its present use. */
void tlsf_heap_reset_peak(int index);

/* As tlsf_heap_stats(), and walks the heap under its lock. */
struct heap_census tlsf_heap_census(int index);

#endif
