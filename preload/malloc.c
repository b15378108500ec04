// SPDX-License-Identifier: MIT
/* The calls that allocate and free, with glibc's behaviour at every edge. */
#include "exports.h"

#include <errno.h>
#include <string.h>

#include "blocks/headroom.h"
#include "bulk.h"
#include "route.h"

/* The cached path then spans the fewest lines of the instruction cache. */
#define HOT_ENTRY EXPORT __attribute__((aligned(CACHE_LINE)))

HOT_ENTRY void *malloc(size_t size)
{
	return alloc_fast(size);
}

HOT_ENTRY void free(void *ptr)
{
	free_fast(ptr);
}

EXPORT void free_sized(void *ptr, size_t size)
{
	(void)size;
	free(ptr);
}

EXPORT void free_aligned_sized(void *ptr, size_t align, size_t size)
{
	(void)align;
	free_sized(ptr, size);
}

EXPORT void cfree(void *ptr)
{
	free_sized(ptr, 0);
}

HOT_ENTRY void *calloc(size_t nmemb, size_t size)
{
	struct bin *bin;

	if (unlikely(__builtin_mul_overflow(nmemb, size, &size)))
		size = SIZE_MAX;
	bin = bin_with_block(size);
	if (unlikely(!bin))
		return route_calloc(size);
	return bulk_zero(bin_pop(bin), size);
}

static NOINLINE void *shared_heap_move(void *ptr, size_t size, struct bin *from)
{
	void *moved = memcpy(bin_pop(from), ptr, size);

	free(ptr);
	return moved;
}

/* A block that the cache can replace is copied, unless it loses only a part. */
static inline void *realloc_cached(void *ptr, size_t size, size_t usable)
{
	struct bin *from = bin_with_block(with_headroom(usable, size));

	if (unlikely(!from) ||
	    (size < usable && size >= usable / 2 && usable > SLAB_MAX))
		return route_resize(ptr, size);
	return shared_heap_move(ptr, min_size(usable, size), from);
}

HOT_ENTRY void *realloc(void *ptr, size_t size)
{
	size_t usable;

	if (!ptr)
		return alloc_fast(size);
	if (unlikely(!size)) {
		route_free(ptr);
		return NULL;
	}
	usable = usable_size_fast(ptr);
	if (unlikely(!usable || object_is_marked(ptr)))
		return route_resize(ptr, size);
	if (size_still_suits(usable, size))
		return ptr;
	return realloc_cached(ptr, size, usable);
}

EXPORT size_t malloc_usable_size(void *ptr)
{
	size_t usable = usable_size_fast(ptr);

	return likely(usable) || !ptr ? usable : route_usable(ptr);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	if (unlikely(alignment > SIZE_MAX / 2 + 1))
		return route_refuse_alignment();
	return route_aligned(
		bit(highest_bit((alignment - !!alignment) | 1) + 1), size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	if (unlikely(!is_power_of_two(alignment)))
		return route_refuse_alignment();
	return route_aligned(alignment, size);
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	void *ptr;

	if (unlikely(!is_power_of_two(alignment) || alignment < sizeof(void *)))
		return EINVAL;
	ptr = route_aligned(alignment, size);
	if (unlikely(!ptr))
		return ENOMEM;
	*memptr = ptr;
	return 0;
}

EXPORT void *valloc(size_t size)
{
	return route_aligned(route_page_size(), size);
}

EXPORT void *pvalloc(size_t size)
{
	size_t page = route_page_size();

	return route_aligned(
		page, round_up(clamp_size(size, 1, REQUEST_LIMIT), page));
}

LIBC_ALIAS(malloc);
LIBC_ALIAS(free);
LIBC_ALIAS(calloc);
LIBC_ALIAS(realloc);
LIBC_ALIAS(memalign);
LIBC_ALIAS(valloc);
LIBC_ALIAS(pvalloc);
