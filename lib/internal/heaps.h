/* SPDX-License-Identifier: MIT */
/* What the files behind <tlsf/heap.h> share with each other and the ports. */
#ifndef TLSF_HEAPS_H
#define TLSF_HEAPS_H

#include <string.h>

#include "../core/compiler.h"
#include "../tlsf.h"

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

/* heaps_table.c */

/* Heap 0's bytes, read without the lock. All zero before its first use. */
struct tlsf_stats tlsf_heap_peek(void);

/* The pool that holds @ptr. NULL, after reporting misuse, if none does. */
void *tlsf_heap_pool_of(void *ptr);

/* The same for a block that is about to go: ends the heaps that live in it. */
void *tlsf_heap_pool_to_free(void *ptr);

/* Gives heap 0 a region, unless it has it already. False for a bad one. */
bool tlsf_heap_extend(void *base, size_t length);

struct heap_outline {
	int id;
	uintptr_t start; /* Of its lowest area. */
	uintptr_t end;	 /* Of its highest. */
};

/* False for a bad index. */
bool tlsf_heap_outline(int index, struct heap_outline *outline);

/* heaps_calls.c */

/* As memalign_ex(). NULL for a bad index. */
void *tlsf_heap_memalign(int index, size_t align, size_t size);

/* As malloc_usable_size_ex(), for a block of any heap. */
size_t tlsf_heap_usable_size(void *ptr);

/* For a port whose own @allocate aligns or counts. NULL on overflow. */
static inline void *calloc_with(void *(*allocate)(size_t size), size_t n,
				size_t size)
{
	void *ptr = NULL;
	size_t bytes;

	if (!__builtin_mul_overflow(n, size, &bytes))
		ptr = allocate(bytes);
	return ptr ? memset(ptr, 0, bytes) : NULL;
}

/* heaps_inspect.c */

struct heap_census {
	struct tlsf_stats stats;
	size_t free_blocks;
	size_t smallest; /* Usable sizes of free blocks; 0 if there is none. */
	size_t largest;
};

/* All zero for a bad index. */
struct tlsf_stats tlsf_heap_stats(int index);

/* The same, and walks the heap under its lock. */
struct heap_census tlsf_heap_census(int index);

#endif
