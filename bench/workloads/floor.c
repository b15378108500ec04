// SPDX-License-Identifier: MIT
/*
 * An allocator that does next to nothing, to show what is left to gain: one
 * list for each size, and huge pages. It checks nothing, gives nothing back,
 * and is wrong with a second thread. Never use it but to measure.
 */
#include <errno.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

#define CHUNK ((size_t)1 << 16)
#define CHUNKS ((size_t)1 << (SIZE_MAX > UINT32_MAX ? 20 : 14))
#define SMALL_PAGES_FIRST ((size_t)4 << 20)

/* Steps of 16 bytes up to 1 KiB, and then eight to each power of two. */
#define SMALL_MAX 1024
#define LISTS 256

static struct list {
	void **first;
	char *fresh;
	char *end;
	size_t size;
} lists[LISTS];

static uint8_t list_of_chunk[CHUNKS];
static char *base, *top;

static inline size_t highest_bit(size_t value)
{
	return 63 - (size_t)__builtin_clzll(value);
}

static inline size_t round_up(size_t value, size_t step)
{
	return (value + step - 1) & -step;
}

static inline struct list *list_holding(const void *ptr)
{
	return &lists[list_of_chunk[(size_t)((char *)ptr - base) / CHUNK]];
}

static void start(void)
{
	top = mmap(NULL, CHUNKS * CHUNK, PROT_READ | PROT_WRITE,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (top == MAP_FAILED)
		abort();
	base = top = (char *)round_up((uintptr_t)top, CHUNK);
	madvise(base + SMALL_PAGES_FIRST,
		(CHUNKS - 1) * CHUNK - SMALL_PAGES_FIRST, MADV_HUGEPAGE);
}

static __attribute__((noinline)) void *take_chunks(struct list *list,
						   size_t size)
{
	size_t bytes = round_up(size, CHUNK);

	if (!base)
		start();
	if (bytes >= CHUNKS * CHUNK - CHUNK - (size_t)(top - base)) {
		errno = ENOMEM;
		return NULL;
	}
	memset(&list_of_chunk[(size_t)(top - base) / CHUNK],
	       (int)(list - lists), bytes / CHUNK);
	*list = (struct list){ NULL, top + size, top + bytes, size };
	top += bytes;
	return top - bytes;
}

static inline void *take(size_t size)
{
	size_t index = (size + 15) / 16;
	struct list *list;
	void **block;

	if (__builtin_expect(size > SMALL_MAX, 0)) {
		size_t shift = highest_bit(size - 1) - 3;

		if (size >= CHUNKS * CHUNK / 2) {
			errno = ENOMEM;
			return NULL;
		}
		index = shift * 8 + ((size - 1) >> shift) + 1;
		size = round_up(size, (size_t)1 << shift);
	}
	list = &lists[index];
	block = list->first;
	if (__builtin_expect(!!block, 1)) {
		list->first = *block;
		return block;
	}
	size = round_up(size + !size, 16);
	if ((size_t)(list->end - list->fresh) < size)
		return take_chunks(list, size);
	list->fresh += size;
	return list->fresh - size;
}

static inline void give(void *ptr)
{
	if (ptr) {
		*(void **)ptr = list_holding(ptr)->first;
		list_holding(ptr)->first = ptr;
	}
}

EXPORT void *malloc(size_t size)
{
	return take(size);
}

EXPORT void free(void *ptr)
{
	give(ptr);
}

/* A block from chunks that were just taken is zeros already. */
EXPORT void *calloc(size_t nmemb, size_t size)
{
	const char *fresh = top;
	char *block = take(nmemb * size);

	return block && block < fresh ? memset(block, 0, nmemb * size) : block;
}

EXPORT size_t malloc_usable_size(void *ptr)
{
	return ptr ? list_holding(ptr)->size : 0;
}

EXPORT void *realloc(void *ptr, size_t size)
{
	size_t usable = ptr ? list_holding(ptr)->size : 0;
	void *moved;

	if (ptr && size <= usable)
		return ptr;
	moved = take(size < usable + usable / 2 ? usable + usable / 2 : size);
	if (moved && ptr) {
		memcpy(moved, ptr, usable);
		give(ptr);
	}
	return moved;
}

/* A size that is a multiple of the alignment stays one when it is rounded. */
EXPORT void *memalign(size_t alignment, size_t size)
{
	if (alignment > CHUNK)
		abort();
	return take(round_up(size + !size, alignment));
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return memalign(alignment, size);
}

EXPORT int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	*memptr = memalign(alignment, size);
	return *memptr ? 0 : ENOMEM;
}

EXPORT void *valloc(size_t size)
{
	return memalign((size_t)getpagesize(), size);
}
