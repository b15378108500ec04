// SPDX-License-Identifier: MIT
/* The malloc family, in front of whichever allocator the program has. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "recorder.h"

#define OPERATOR_NEW (sizeof(size_t) == 8 ? "_Znwm" : "_Znwj")

static struct {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	void (*free)(void *block);
	void *(*memalign)(size_t align, size_t size);
	void *(*aligned_alloc)(size_t align, size_t size);
	int (*posix_memalign)(void **block, size_t align, size_t size);
	void *(*valloc)(size_t size);
	void *(*pvalloc)(size_t size);
} next;

/* Starting a thread allocates, so the first call has no rival. */
static void find_next(void)
{
	static bool started;

	if (started)
		return;
	started = true;
	next.malloc = dlsym(RTLD_NEXT, "malloc");
	next.calloc = dlsym(RTLD_NEXT, "calloc");
	next.realloc = dlsym(RTLD_NEXT, "realloc");
	next.free = dlsym(RTLD_NEXT, "free");
	next.memalign = dlsym(RTLD_NEXT, "memalign");
	next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
	next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
	next.valloc = dlsym(RTLD_NEXT, "valloc");
	next.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
}

static const void *library_of(const void *function)
{
	Dl_info info;

	return dladdr(function, &info) ? info.dli_fbase : NULL;
}

/* libstdc++'s operator new calls malloc(); an allocator's own does not. */
__attribute__((constructor)) static void check_operator_new(void)
{
	const void *allocator;

	find_next();
	allocator = library_of(next.malloc);
	if (allocator == library_of(dlsym(RTLD_NEXT, "gnu_get_libc_version")))
		return;
	if (allocator == library_of(dlsym(RTLD_NEXT, OPERATOR_NEW)))
		record_misses_new();
	dlerror();
}

#define ALIGNED(align, size) \
	ALIGNED_REQUEST(RECORD_MEMALIGN, POOL_MALLOC, size, align)

EXPORT void *malloc(size_t size)
{
	find_next();
	return note_allocation(REQUEST(RECORD_MALLOC, POOL_MALLOC, size),
			       next.malloc(size));
}

EXPORT void *calloc(size_t count, size_t size)
{
	find_next();
	return note_allocation(REQUEST(RECORD_CALLOC, POOL_MALLOC,
				       product_or_max(count, size)),
			       next.calloc(count, size));
}

static void *resize(struct request *request, void *block)
{
	find_next();
	resize_begin(request, block);
	return note_allocation(request, next.realloc(block, request->size));
}

EXPORT void *realloc(void *block, size_t size)
{
	return resize(REQUEST(RECORD_REALLOC, POOL_MALLOC, size), block);
}

EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
	return resize(REQUEST(RECORD_REALLOC, POOL_MALLOC,
			      product_or_max(count, size)),
		      block);
}

static void release(void *block)
{
	find_next();
	note_free(RECORD_FREE, POOL_MALLOC, block);
	next.free(block);
}

EXPORT void free(void *block)
{
	release(block);
}

/* The sizes are only hints, so free() serves whether or not libc has these. */

EXPORT void free_sized(void *block, size_t size);
void free_sized(void *block, size_t size)
{
	(void)size;
	release(block);
}

EXPORT void free_aligned_sized(void *block, size_t align, size_t size);
void free_aligned_sized(void *block, size_t align, size_t size)
{
	(void)align;
	(void)size;
	release(block);
}

EXPORT void cfree(void *block);
void cfree(void *block)
{
	release(block);
}

EXPORT void *memalign(size_t align, size_t size)
{
	find_next();
	return note_allocation(ALIGNED(align, size),
			       next.memalign(align, size));
}

EXPORT void *aligned_alloc(size_t align, size_t size)
{
	find_next();
	return note_allocation(ALIGNED(align, size),
			       next.aligned_alloc(align, size));
}

EXPORT int posix_memalign(void **block, size_t align, size_t size)
{
	int error;

	find_next();
	error = next.posix_memalign(block, align, size);
	note_allocation(ALIGNED(align, size), error ? NULL : *block);
	return error;
}

EXPORT void *valloc(size_t size)
{
	find_next();
	return note_allocation(ALIGNED(getpagesize(), size), next.valloc(size));
}

EXPORT void *pvalloc(size_t size)
{
	size_t page = getpagesize();
	void *block;

	find_next();
	block = next.pvalloc(size);
	return note_allocation(
		ALIGNED(page, block ? (size + page - 1) & -page : size), block);
}
