// SPDX-License-Identifier: MIT
/*
 * The port for newlib and newlib-nano; link it with libc.c. The library calls
 * the reentrant names itself, so without them there would be two heaps.
 */
#include <errno.h>
#include <malloc.h>
#include <reent.h>
#include <stdio.h>

#include "../internal/recording.h"
#include "libc.h"

#ifdef __PICOLIBC__
#error "this is picolibc: use picolibc.c"
#endif

unsigned long tlsf_libc_lock(void *context)
{
	(void)context;
	__malloc_lock(_REENT);
	return 0;
}

void tlsf_libc_unlock(void *context, unsigned long state)
{
	(void)context;
	(void)state;
	__malloc_unlock(_REENT);
}

static void *pass_errno(struct _reent *reent, void *ptr)
{
	if (!ptr)
		__errno_r(reent) = errno;
	return ptr;
}

KEPT void *_malloc_r(struct _reent *reent, size_t size)
{
	RECORD_REQUEST(_malloc_r(reent, size), .kind = RECORD_MALLOC,
		       .size = size);
	return pass_errno(reent, malloc(size));
}

KEPT void _free_r(struct _reent *reent, void *ptr)
{
	(void)reent;
	free(ptr);
}

KEPT void *_calloc_r(struct _reent *reent, size_t n, size_t size)
{
	RECORD_REQUEST(_calloc_r(reent, n, size), .kind = RECORD_CALLOC,
		       .size = product_or_max(n, size));
	return pass_errno(reent, calloc(n, size));
}

KEPT void *_realloc_r(struct _reent *reent, void *ptr, size_t size)
{
	RECORD_REQUEST(_realloc_r(reent, ptr, size), .kind = RECORD_REALLOC,
		       .old = ptr, .size = size);
	if (ptr && !size) {
		free(ptr);
		return NULL;
	}
	return pass_errno(reent, realloc(ptr, size));
}

KEPT void *_memalign_r(struct _reent *reent, size_t align, size_t size)
{
	RECORD_REQUEST(_memalign_r(reent, align, size), .kind = RECORD_MEMALIGN,
		       .size = size, .align = align);
	return pass_errno(reent, memalign(align, size));
}

KEPT size_t _malloc_usable_size_r(struct _reent *reent, void *ptr)
{
	(void)reent;
	return malloc_usable_size(ptr);
}

KEPT struct mallinfo _mallinfo_r(struct _reent *reent)
{
	(void)reent;
	return mallinfo();
}

KEPT void _malloc_stats_r(struct _reent *reent)
{
	(void)reent;
	malloc_stats();
}

KEPT int _mallopt_r(struct _reent *reent, int parameter, int value)
{
	(void)reent;
	return mallopt(parameter, value);
}

KEPT int _malloc_trim_r(struct _reent *reent, size_t pad)
{
	(void)reent;
	return malloc_trim(pad);
}

KEPT void mstats(char *title)
{
	fprintf(stderr, "%s: ", title);
	malloc_stats();
}

KEPT void _mstats_r(struct _reent *reent, char *title)
{
	(void)reent;
	mstats(title);
}
