/* SPDX-License-Identifier: MIT */
/*
 * One way into a heap of 64 KiB, chosen by a macro: the function that allocates
 * and the one that frees, each followed by its arguments.
 */
#ifndef TESTS_FIRMWARE_WAY_H
#define TESTS_FIRMWARE_WAY_H

#include <stdlib.h>
#include <tlsf.h>
#include <tlsf/heap.h>
#include <tlsf/interrupts.h>
#include <tlsf/mini.h>

#if defined(WAY_POOL) || defined(WAY_HOOKED) || defined(WAY_MINI) || \
	defined(WAY_HEAP) || defined(WAY_LWIP) || defined(WAY_REGIONS)
static uint8_t memory[64 << 10];
#endif

#if defined(WAY_POOL) || defined(WAY_HOOKED)
#define WAY_ALLOC(size) malloc_ex, size, memory
#define WAY_FREE(ptr) free_ex, ptr, memory
#elif defined(WAY_MINI)
#define WAY_ALLOC(size) tlsf_mini_malloc, size
#define WAY_FREE(ptr) tlsf_mini_free, ptr
#elif defined(WAY_HEAP)
#define WAY_ALLOC(size) tlsf_heap_malloc, 0, size
#define WAY_FREE(ptr) tlsf_heap_free, 0, ptr
#elif defined(WAY_LIBC)
#define WAY_ALLOC(size) malloc, size
#define WAY_FREE(ptr) free, ptr
#elif defined(WAY_NEW)
#define WAY_ALLOC(size) tlsf_heap_new_plain, 0, size
#define WAY_FREE(ptr) free, ptr
#elif defined(WAY_FREERTOS)
#include "FreeRTOS.h"
#define WAY_ALLOC(size) pvPortMalloc, size
#define WAY_FREE(ptr) vPortFree, ptr
#elif defined(WAY_LWIP)
#include "lwip/opt.h"
#define WAY_ALLOC(size) tlsf_lwip_malloc, size
#define WAY_FREE(ptr) tlsf_lwip_free, ptr
#endif

#if defined(WAY_HEAP) || defined(WAY_LWIP)
const struct heap_table_t heap_table[] = { { memory, sizeof(memory), 0 },
					   { NULL, 0, 0 } };
#endif

#ifdef WAY_HOOKED
static void *grow_never(size_t *size, void *context)
{
	(void)size;
	return context;
}
#endif

static void way_start(void)
{
#if defined(WAY_POOL) || defined(WAY_HOOKED)
	init_memory_pool(sizeof(memory), memory);
#elif defined(WAY_MINI)
	HeapInit(memory, sizeof(memory));
#elif defined(WAY_REGIONS)
	static const HeapRegion_t regions[] = {
		{ memory, 16 << 10 },
		{ memory + (17 << 10), 47 << 10 },
		{ NULL, 0 },
	};

	vPortDefineHeapRegions(regions);
#endif
#ifdef WAY_HOOKED
	tlsf_pool_set_lock(memory, tlsf_interrupts_lock, tlsf_interrupts_unlock,
			   NULL);
	tlsf_pool_set_grow(memory, grow_never, NULL);
#endif
}

#endif
