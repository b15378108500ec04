// SPDX-License-Identifier: MIT
/* The calls of <tlsf/heap.h> on one block. */
#include "internal/heaps.h"

EXPORT void *tlsf_heap_malloc(int index, size_t size)
{
	void *pool = tlsf_heap_address_from_index(index);

	return pool ? malloc_ex(size, pool) : NULL;
}

EXPORT void *tlsf_heap_calloc(int index, size_t n, size_t size)
{
	void *pool = tlsf_heap_address_from_index(index);

	return pool ? calloc_ex(n, size, pool) : NULL;
}

void *tlsf_heap_memalign(int index, size_t align, size_t size)
{
	void *pool = tlsf_heap_address_from_index(index);

	return pool ? memalign_ex(align, size, pool) : NULL;
}

EXPORT void tlsf_heap_free(int index, void *ptr)
{
	void *pool = ptr ? tlsf_heap_pool_to_free(ptr) : NULL;

	(void)index;
	if (pool)
		free_ex(ptr, pool);
}

EXPORT void *tlsf_heap_realloc(int index, void *ptr, size_t size)
{
	void *pool = ptr ? tlsf_heap_pool_to_free(ptr) :
			   tlsf_heap_address_from_index(index);

	return pool ? realloc_ex(ptr, size, pool) : NULL;
}

size_t tlsf_heap_usable_size(void *ptr)
{
	void *pool = ptr ? tlsf_heap_pool_of(ptr) : NULL;

	return pool ? malloc_usable_size_ex(ptr, pool) : 0;
}
