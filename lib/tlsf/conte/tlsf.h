/* SPDX-License-Identifier: MIT */
/*
 * The interface of Conte's TLSF 3.1, over libtlsf. See tlsf_create(3).
 *
 * His "tlsf_t" is a pool here, and his "pool" is an area. Each such area starts
 * with a label, since he walks and checks one without naming its tlsf_t.
 */
#ifndef TLSF_CONTE_H
#define TLSF_CONTE_H

#ifdef TLSF_H
#error "one file cannot use both this and libtlsf's own <tlsf.h>"
#endif

#include <stddef.h>
#include <string.h>
#if __STDC_HOSTED__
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

/* Only these of libtlsf's header, whose other names a program may be using. */
int tlsf_pool_init_empty(void *pool, size_t size);
void destroy_memory_pool(void *pool);
size_t add_new_area(void *area, size_t size, void *pool);
int tlsf_pool_remove_area(void *pool, void *area, size_t size);
void *malloc_ex(size_t size, void *pool);
void *memalign_ex(size_t align, size_t size, void *pool);
void *realloc_ex(void *ptr, size_t size, void *pool);
void free_ex(void *ptr, void *pool);
size_t malloc_usable_size_ex(void *ptr, void *pool);
int tlsf_pool_check(void *pool);
int tlsf_pool_walk(void *pool,
		   int (*visit)(void *ptr, size_t size, int used,
				void *context),
		   void *context);

#ifdef __cplusplus
}
#endif

typedef void *tlsf_t;
typedef void *pool_t;
typedef void (*tlsf_walker)(void *ptr, size_t size, int used, void *user);

struct tlsf_conte_label {
	tlsf_t tlsf;
	size_t bytes; /* Of the pool_t, with this label. */
};

struct tlsf_conte_walk {
	size_t start;
	size_t bytes;
	tlsf_walker walker;
	void *user;
};

/* Holds the lists for a block of tlsf_block_size_max(). */
static __inline__ size_t tlsf_size(void)
{
	return sizeof(size_t) > 4 ? 6528 : 768;
}

static __inline__ size_t tlsf_align_size(void)
{
#ifdef TLSF_ALIGN
	return TLSF_ALIGN;
#elif __BIGGEST_ALIGNMENT__ < 16
	return __BIGGEST_ALIGNMENT__;
#else
	return 16;
#endif
}

static __inline__ size_t tlsf_block_size_min(void)
{
	return 3 * sizeof(size_t);
}

static __inline__ size_t tlsf_block_size_max(void)
{
	return (size_t)1 << (sizeof(size_t) > 4 ? 32 : 30);
}

/* The label, the area's record and end marker, and rounding at both ends. */
static __inline__ size_t tlsf_pool_overhead(void)
{
	return 7 * sizeof(size_t) + 3 * tlsf_align_size();
}

static __inline__ size_t tlsf_alloc_overhead(void)
{
	return sizeof(size_t);
}

static __inline__ tlsf_t tlsf_create(void *mem)
{
	return tlsf_pool_init_empty(mem, tlsf_size()) ? NULL : mem;
}

static __inline__ void tlsf_destroy(tlsf_t tlsf)
{
	destroy_memory_pool(tlsf);
}

static __inline__ pool_t tlsf_get_pool(tlsf_t tlsf)
{
	return (char *)tlsf + tlsf_size();
}

static __inline__ pool_t tlsf_add_pool(tlsf_t tlsf, void *mem, size_t bytes)
{
	struct tlsf_conte_label label;

	label.tlsf = tlsf;
	label.bytes = bytes;
	if (!mem || bytes < sizeof(label) ||
	    add_new_area((char *)mem + sizeof(label), bytes - sizeof(label),
			 tlsf) == (size_t)-1)
		return NULL;
	return memcpy(mem, &label, sizeof(label));
}

static __inline__ tlsf_t tlsf_create_with_pool(void *mem, size_t bytes)
{
	if (bytes < tlsf_size() || !tlsf_create(mem) ||
	    !tlsf_add_pool(mem, tlsf_get_pool(mem), bytes - tlsf_size()))
		return NULL;
	return mem;
}

static __inline__ struct tlsf_conte_label tlsf_conte_label_of(pool_t pool)
{
	struct tlsf_conte_label label;

	memcpy(&label, pool, sizeof(label));
	return label;
}

/* The caller is about to reuse the memory, so a refusal cannot be ignored. */
static __inline__ void tlsf_remove_pool(tlsf_t tlsf, pool_t pool)
{
	struct tlsf_conte_label label = tlsf_conte_label_of(pool);

	if (tlsf_pool_remove_area(tlsf, (char *)pool + sizeof(label),
				  label.bytes - sizeof(label)))
		__builtin_trap();
}

TLSF_WRAPPER static __inline__ void *tlsf_conte_malloc(tlsf_t tlsf,
						       size_t bytes)
{
	return bytes ? malloc_ex(bytes, tlsf) : NULL;
}

TLSF_WRAPPER static __inline__ void *tlsf_memalign(tlsf_t tlsf, size_t align,
						   size_t bytes)
{
	return bytes ? memalign_ex(align ? align : 1, bytes, tlsf) : NULL;
}

TLSF_WRAPPER static __inline__ void *tlsf_conte_realloc(tlsf_t tlsf, void *ptr,
							size_t size)
{
	return ptr || size ? realloc_ex(ptr, size, tlsf) : NULL;
}

static __inline__ void tlsf_conte_free(tlsf_t tlsf, void *ptr)
{
	if (ptr)
		free_ex(ptr, tlsf);
}

/* libtlsf has these names too. Programs add a tlsf_calloc() of their own. */
#define tlsf_calloc tlsf_conte_calloc
#define tlsf_malloc tlsf_conte_malloc
#define tlsf_realloc tlsf_conte_realloc
#define tlsf_free tlsf_conte_free

static __inline__ size_t tlsf_block_size(void *ptr)
{
	return malloc_usable_size_ex(ptr, NULL);
}

static __inline__ int tlsf_conte_visit(void *ptr, size_t size, int used,
				       void *context)
{
	const struct tlsf_conte_walk *walk = (struct tlsf_conte_walk *)context;

	if ((size_t)ptr - walk->start >= walk->bytes)
		return (size_t)ptr > walk->start;
	if (walk->walker)
		walk->walker(ptr, size, used, walk->user);
#if __STDC_HOSTED__
	else
		printf("%p %s %lu\n", ptr, used ? "used" : "free",
		       (unsigned long)size);
#endif
	return 0;
}

static __inline__ void tlsf_walk_pool(pool_t pool, tlsf_walker walker,
				      void *user)
{
	struct tlsf_conte_walk walk;

	walk.start = (size_t)pool;
	walk.bytes = tlsf_conte_label_of(pool).bytes;
	walk.walker = walker;
	walk.user = user;
	tlsf_pool_walk(tlsf_conte_label_of(pool).tlsf, tlsf_conte_visit, &walk);
}

static __inline__ int tlsf_check(tlsf_t tlsf)
{
	return tlsf_pool_check(tlsf);
}

static __inline__ int tlsf_check_pool(pool_t pool)
{
	return tlsf_pool_check(tlsf_conte_label_of(pool).tlsf);
}

#endif
