/* SPDX-License-Identifier: MIT */
/*
 * The table of heaps, for the library's own files. All of this is used under
 * heaps_lock(), which also keeps every pool's areas still.
 */
#ifndef TLSF_HEAPS_TABLE_H
#define TLSF_HEAPS_TABLE_H

#include "area.h"
#include "call.h"
#include "heaps.h"

#ifdef TLSF_LINUX
#define HEAPS_MAX 64
#elif defined(TLSF_HEAPS)
#define HEAPS_MAX (TLSF_HEAPS)
#else
#define HEAPS_MAX 8
#endif

/* Indexes given out, 0 among them. 0 before the first use. */
extern int tlsf_heap_count;

/*
 * Ends the heaps that live in a block, before its memory is used again, and
 * stores their pools by index in @ended, unless that is NULL. The pointer is
 * NULL until a heap has been installed in a block of another.
 */
extern void (*tlsf_heaps_end_within)(void *ptr, struct pool **ended);

static inline bool index_is_possible(int index)
{
	return (unsigned int)index < HEAPS_MAX;
}

#define for_each_heap(heap)                                              \
	for ((heap) = tlsf_heaps; (heap) < tlsf_heaps + tlsf_heap_count; \
	     (heap)++)                                                   \
		if ((heap)->pool)

/* The index of the heap with @id, or -1. */
int tlsf_heap_index_of(int id);

/* Leaves it to the caller to see that the region is spare, and to count it. */
bool tlsf_heap_make(int index, void *base, size_t length, int id);

/* The innermost pool around @ptr, or NULL. */
struct pool *tlsf_heap_pool_around(const void *ptr);

/* Takes the lock and starts the heaps. Memcheck hides the areas' records. */
static inline unsigned long heaps_enter(void)
{
	unsigned long state = heaps_lock();

	heap_pool(tlsf_heaps);
	watch_mute();
	return state;
}

static inline void heaps_leave(unsigned long state)
{
	watch_unmute();
	heaps_unlock(state);
}

#endif
