// SPDX-License-Identifier: MIT
/*
 * The C library's allocator, on heap 0. Link it with newlib.c or picolibc.c.
 * Every name that shares an object file with the library's own allocator is
 * here, or using it would bring that allocator back.
 */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE /* For posix_memalign(), under -std=c11 too. */
#endif

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "../internal/heaps.h"
#include "libc.h"

/* Weak, since heap_table or ucHeap may supply the memory instead. */
extern char __heap_start[] __attribute__((weak));
extern char __heap_end[] __attribute__((weak));

const struct heap_port tlsf_libc_port = {
	.lock = { tlsf_libc_lock, tlsf_libc_unlock },
	.start = __heap_start,
	.end = __heap_end,
};

static void *or_errno(void *ptr, int error)
{
	if (!ptr)
		errno = error;
	return ptr;
}

static COLD void *malloc_rest(size_t size, unsigned long state)
{
	return or_errno(tlsf_heap_alloc_rest(tlsf_heaps, size, 1, state),
			ENOMEM);
}

KEPT void *malloc(size_t size)
{
	RECORD_REQUEST(malloc(size), .kind = RECORD_MALLOC, .size = size);
	unsigned long state = heaps_lock();
	void *ptr = heap_try_alloc(tlsf_heaps, size, 1);

	if (unlikely(!ptr))
		return malloc_rest(size, state);
	heaps_unlock(state);
	return ptr;
}

KEPT void free(void *ptr)
{
	heap_release(tlsf_heaps, ptr);
}

KEPT void cfree(void *ptr)
{
	tlsf_heap_free(0, ptr);
}

/* Like the library's own, this gives a block for no bytes. */
KEPT void *calloc(size_t n, size_t size)
{
	RECORD_REQUEST(calloc(n, size), .kind = RECORD_CALLOC,
		       .size = product_or_max(n, size));
	return or_errno(n && size ? tlsf_heap_calloc(0, n, size) :
				    tlsf_heap_malloc(0, 0),
			ENOMEM);
}

KEPT void *realloc(void *ptr, size_t size)
{
	RECORD_REQUEST(realloc(ptr, size), .kind = RECORD_REALLOC, .old = ptr,
		       .size = size);
	bool frees = ptr && !size;
	void *moved = tlsf_heap_realloc(0, ptr, size);

	return frees ? NULL : or_errno(moved, ENOMEM);
}

KEPT void *memalign(size_t align, size_t size)
{
	RECORD_REQUEST(memalign(align, size), .kind = RECORD_MEMALIGN,
		       .size = size, .align = align);
	return or_errno(tlsf_heap_memalign(0, align, size),
			is_power_of_two(align) ? ENOMEM : EINVAL);
}

KEPT void *aligned_alloc(size_t align, size_t size)
{
	RECORD_REQUEST(aligned_alloc(align, size), .kind = RECORD_MEMALIGN,
		       .size = size, .align = align);
	return memalign(align, size);
}

KEPT int posix_memalign(void **result, size_t align, size_t size)
{
	void *ptr;

	if (!is_power_of_two(align) || align < sizeof(void *))
		return EINVAL;
	ptr = RECORDED(tlsf_heap_memalign(0, align, size),
		       .kind = RECORD_MEMALIGN, .size = size, .align = align);
	if (!ptr)
		return ENOMEM;
	*result = ptr;
	return 0;
}

KEPT size_t malloc_usable_size(void *ptr)
{
	return tlsf_heap_usable_size(ptr);
}

void *tlsf_heap_new_plain(int index, size_t size)
{
	RECORD_REQUEST(tlsf_heap_new_plain(index, size), .kind = RECORD_MALLOC,
		       .size = size, .heap = index);
	return tlsf_heap_malloc(index, size);
}

void *tlsf_heap_new(int index, size_t align, size_t size)
{
	RECORD_REQUEST(tlsf_heap_new(index, align, size),
		       .kind = RECORD_MEMALIGN, .size = size, .align = align,
		       .heap = index);
	return tlsf_heap_memalign(index, align, size);
}

KEPT struct mallinfo mallinfo(void)
{
	struct heap_census census = tlsf_heap_census(0);

	return (struct mallinfo){ .arena = census.stats.capacity,
				  .ordblks = census.free_blocks,
				  .usmblks = census.stats.peak,
				  .uordblks = census.stats.used,
				  .fordblks = census.stats.free };
}

KEPT void malloc_stats(void)
{
	struct tlsf_stats stats = tlsf_heap_stats(0);

	fprintf(stderr, "heap 0: capacity %lu, used %lu, peak %lu\n",
		(unsigned long)stats.capacity, (unsigned long)stats.used,
		(unsigned long)stats.peak);
}

/* There is nothing to tune, and nobody to give memory back to. */

KEPT int mallopt(int parameter, int value)
{
	(void)parameter;
	(void)value;
	return 0;
}

KEPT int malloc_trim(size_t pad)
{
	(void)pad;
	return 0;
}
