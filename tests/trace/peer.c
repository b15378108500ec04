// SPDX-License-Identifier: MIT
/*
 * An allocator that never reuses memory, so that the pool it needs is known,
 * behind Conte's interface if CONTE is defined and otherwise Masmano's.
 */
#include <stddef.h>

#define CONTROL_SIZE 1024

struct arena {
	size_t used;
	size_t size;
};

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static void *start(struct arena *arena, size_t size)
{
	*arena = (struct arena){ CONTROL_SIZE, size };
	return arena;
}

static void *take(struct arena *arena, size_t size)
{
	if (size > arena->size - arena->used)
		return NULL;
	arena->used += size;
	return (char *)arena + arena->used - size;
}

#ifdef CONTE

size_t tlsf_size(void)
{
	return CONTROL_SIZE;
}

void *tlsf_create_with_pool(void *buffer, size_t size)
{
	return start(buffer, size);
}

void *tlsf_add_pool(void *pool, void *area, size_t size)
{
	return NULL;
}

void *tlsf_malloc(void *pool, size_t size)
{
	return take(pool, size);
}

void *tlsf_memalign(void *pool, size_t align, size_t size)
{
	return take(pool, size);
}

void *tlsf_realloc(void *pool, void *block, size_t size)
{
	return take(pool, size);
}

void tlsf_free(void *pool, void *block)
{
}

#else

size_t init_memory_pool(size_t size, void *pool)
{
	start(pool, size);
	return size - CONTROL_SIZE;
}

size_t add_new_area(void *area, size_t size, void *pool)
{
	return (size_t)-1;
}

void *malloc_ex(size_t size, void *pool)
{
	return take(pool, size);
}

void *calloc_ex(size_t count, size_t size, void *pool)
{
	return take(pool, count * size);
}

void *realloc_ex(void *block, size_t size, void *pool)
{
	return take(pool, size);
}

void free_ex(void *block, void *pool)
{
}

#endif

/* NOLINTEND(misc-unused-parameters) */
