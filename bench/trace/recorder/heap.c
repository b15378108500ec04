// SPDX-License-Identifier: MIT
/* The calls of <tlsf/heap.h> and <tlsf/mini.h>, as calls on their pools. */
#define TLSF_NO_SHORT_NAMES
#include <tlsf/heap.h>
#include <tlsf/mini.h>

#include "interpose.h"

#define HEAPS_MAX 64

/* As installed. Heap 0 has none, and grows. */
static struct {
	_Atomic uintptr_t base;
	_Atomic size_t length;
} regions[HEAPS_MAX];

static _Atomic uintptr_t mini_pool = POOL_NONE;

static uintptr_t pool_at(int index)
{
	return (uintptr_t)PASS(NEXT(tlsf_heap_address_from_index)(index)) ?:
		       POOL_NONE;
}

/* The library ignores the index. A heap in a block of another is the later. */
static uintptr_t pool_around(const void *block)
{
	for (int index = HEAPS_MAX - 1; index > 0; index--)
		if ((uintptr_t)block > regions[index].base &&
		    (uintptr_t)block - regions[index].base <
			    regions[index].length &&
		    pool_at(index) == regions[index].base)
			return regions[index].base;
	return pool_at(0);
}

INTERPOSE(int, tlsf_heap_install, void *base, size_t length, int id)
{
	int index = PASS(NEXT(tlsf_heap_install)(base, length, id));

	if (index >= 0 && index < HEAPS_MAX) {
		regions[index].base = (uintptr_t)base;
		regions[index].length = length;
		note_pool((uintptr_t)base, length, 0);
	}
	return index;
}

INTERPOSE(int, tlsf_heap_init, int index)
{
	int result = PASS(NEXT(tlsf_heap_init)(index));

	if (!result && index < HEAPS_MAX)
		note_pool(pool_at(index), regions[index].length, 0);
	return result;
}

INTERPOSE(void *, tlsf_heap_malloc, int index, size_t size)
{
	return SERVE(REQUEST(RECORD_MALLOC, pool_at(index), size),
		     NEXT(tlsf_heap_malloc)(index, size));
}

INTERPOSE(void *, tlsf_heap_calloc, int index, size_t count, size_t size)
{
	return SERVE(REQUEST(RECORD_CALLOC, pool_at(index),
			     product_or_max(count, size)),
		     NEXT(tlsf_heap_calloc)(index, count, size));
}

INTERPOSE(void *, tlsf_heap_realloc, int index, void *block, size_t size)
{
	struct request *resize =
		REQUEST(RECORD_REALLOC,
			block ? pool_around(block) : pool_at(index), size);

	resize_begin(resize, block);
	return SERVE(resize, NEXT(tlsf_heap_realloc)(index, block, size));
}

INTERPOSE(void, tlsf_heap_free, int index, void *block)
{
	if (block)
		note_free(RECORD_FREE, pool_around(block), block);
	NEXT(tlsf_heap_free)(index, block);
}

/* These are not recorded, but the first call of any kind makes heap 0. */

INTERPOSE(void *, tlsf_heap_address_from_index, int index)
{
	return PASS(NEXT(tlsf_heap_address_from_index)(index));
}

INTERPOSE(int, tlsf_heap_lookup, int id)
{
	return PASS(NEXT(tlsf_heap_lookup)(id));
}

INTERPOSE(int, tlsf_heap_space_unused, int index)
{
	return PASS(NEXT(tlsf_heap_space_unused)(index));
}

INTERPOSE(int, tlsf_heap_peak_size, int index)
{
	return PASS(NEXT(tlsf_heap_peak_size)(index));
}

INTERPOSE(void, tlsf_heap_print, int index, int (*print)(const char *, ...))
{
	PASS(NEXT(tlsf_heap_print)(index, print));
}

INTERPOSE(void, tlsf_heap_print_heaps, int (*print)(const char *, ...))
{
	PASS(NEXT(tlsf_heap_print_heaps)(print));
}

/* The mini heap. */

INTERPOSE(void, tlsf_mini_init, uint8_t *heap, uint32_t size)
{
	PASS(NEXT(tlsf_mini_init)(heap, size));
	mini_pool = NEXT(tlsf_mini_available)() ? (uintptr_t)heap : POOL_NONE;
	if (mini_pool != POOL_NONE)
		note_pool(mini_pool, size, 0);
}

INTERPOSE(void *, tlsf_mini_malloc, uint32_t size)
{
	return SERVE(REQUEST(RECORD_MALLOC, mini_pool, size),
		     NEXT(tlsf_mini_malloc)(size));
}

INTERPOSE(void, tlsf_mini_free, void *block)
{
	note_free(RECORD_FREE, mini_pool, block);
	NEXT(tlsf_mini_free)(block);
}
