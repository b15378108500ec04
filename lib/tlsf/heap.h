/* SPDX-License-Identifier: MIT */
/*
 * Several heaps, by index. See heap_install(3) and tlsf-firmware(7).
 *
 * A heap has an id, chosen by the program, and an index, given in order of
 * installation. The default heap has id 0 and index 0.
 *
 * Define TLSF_NO_SHORT_NAMES to get only the names that start with tlsf_.
 */
#ifndef TLSF_HEAP_H
#define TLSF_HEAP_H

#include <stddef.h>
#if __STDC_HOSTED__ && !defined(TLSF_NO_SHORT_NAMES)
#include <stdio.h>
#endif

/* Inlined at -O0 too, so that tlsf-trace sees who called it. */
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
#define TLSF_WRAPPER __attribute__((__always_inline__))
#else
#define TLSF_WRAPPER
#endif

#ifdef __cplusplus
extern "C" {
#endif

/**
 * tlsf_heap_install() - Make a heap.
 * @base: Its memory, at any address: outside all heaps, or in a block of one.
 * @length: Bytes at @base.
 * @id: A number by which to look it up.
 *
 * Return: The index, or -1 for a used id, a bad region or a full table.
 */
int tlsf_heap_install(void *base, size_t length, int id);

/* The index of the heap with @id, or -1. */
int tlsf_heap_lookup(int id);

/* The heap's handle for the calls of <tlsf.h>, or NULL for a bad index. */
void *tlsf_heap_address_from_index(int index);

/* As malloc_ex() and calloc_ex(). NULL for a bad index. */
void *tlsf_heap_malloc(int index, size_t size);
void *tlsf_heap_calloc(int index, size_t n, size_t size);

/*
 * As free_ex() and realloc_ex(), in the heap that holds @ptr. Only realloc of
 * NULL uses @index. A pointer that is in no heap is misuse.
 */
void tlsf_heap_free(int index, void *ptr);
void *tlsf_heap_realloc(int index, void *ptr, size_t size);

/* Frees every block, in time with their number. 0, or -1 for a bad index. */
int tlsf_heap_init(int index);

/* Free bytes in all, and the most ever used, up to INT_MAX. -1: bad index. */
int tlsf_heap_space_unused(int index);
int tlsf_heap_peak_size(int index);

/* Index, id, range and free blocks, through @print and outside the lock. */
void tlsf_heap_print(int index, int (*print)(const char *format, ...));
void tlsf_heap_print_heaps(int (*print)(const char *format, ...));

/* Firmware only: the program may define either of these two. */

struct tlsf_heap_entry {
	void *base;
	size_t length;
	int id;
};

/* Loaded at first use. The default heap is first; a NULL base ends it. */
extern const struct tlsf_heap_entry tlsf_heap_table[];

struct tlsf_lock {
	unsigned long (*lock)(void *context);
	void (*unlock)(void *context, unsigned long state);
};

/* The lock of every heap, in place of a port's. It gets a NULL context. */
extern const struct tlsf_lock tlsf_heap_lock;

/* For operator new. Defined by the libc ports, since delete calls free(). */
void *tlsf_heap_new_plain(int index, size_t size);
void *tlsf_heap_new(int index, size_t align, size_t size);

#ifndef TLSF_NO_SHORT_NAMES
#define heap_table tlsf_heap_table
#define heap_table_t tlsf_heap_entry

static inline int heap_install(void *base, size_t length, int id)
{
	return tlsf_heap_install(base, length, id);
}

static inline int heap_lookup(int id)
{
	return tlsf_heap_lookup(id);
}

static inline void *heap_address_from_index(int index)
{
	return tlsf_heap_address_from_index(index);
}

TLSF_WRAPPER static inline void *heap_malloc(int index, size_t size)
{
	return tlsf_heap_malloc(index, size);
}

TLSF_WRAPPER static inline void *heap_calloc(int index, size_t n, size_t size)
{
	return tlsf_heap_calloc(index, n, size);
}

static inline void heap_free(int index, void *ptr)
{
	tlsf_heap_free(index, ptr);
}

TLSF_WRAPPER static inline void *heap_realloc(int index, void *ptr, size_t size)
{
	return tlsf_heap_realloc(index, ptr, size);
}

static inline int heap_init(int index)
{
	return tlsf_heap_init(index);
}

static inline int heap_space_unused(int index)
{
	return tlsf_heap_space_unused(index);
}

static inline int space_unused(void)
{
	return tlsf_heap_space_unused(0);
}

static inline int heap_peak_size(int index)
{
	return tlsf_heap_peak_size(index);
}

static inline int peak_size(void)
{
	return tlsf_heap_peak_size(0);
}

#if __STDC_HOSTED__
static inline void heap_print(int index)
{
	tlsf_heap_print(index, printf);
}

static inline void heap_print_heaps(void)
{
	tlsf_heap_print_heaps(printf);
}
#endif

#define _heap_install heap_install
#define _heap_lookup heap_lookup
#define _heap_address_from_index heap_address_from_index
#define _heap_malloc heap_malloc
#define _heap_calloc heap_calloc
#define _heap_free heap_free
#define _heap_realloc heap_realloc
#define _heap_init heap_init
#define _heap_space_unused heap_space_unused
#define _space_unused space_unused
#define _heap_peak_size heap_peak_size
#define _peak_size peak_size
#define _heap_print heap_print
#define _heap_print_heaps heap_print_heaps
#endif

#ifdef __cplusplus
}

#ifndef TLSF_NO_SHORT_NAMES
#include "heap_new.hpp"
#endif
#endif

#endif
