// SPDX-License-Identifier: MIT
/* The port for lwIP 2.1 and later. lwipopts.h includes <tlsf/lwip.h>. */
#include <string.h>

#include "../internal/heaps.h"
#include "../tlsf/interrupts.h"
#include "lwip/init.h"

#ifndef TLSF_LWIP_H
#error "include <tlsf/lwip.h> at the end of lwipopts.h"
#endif

/* Either of these would quietly leave lwIP on another allocator. */
#if (LWIP_VERSION_MAJOR * 256 + LWIP_VERSION_MINOR) * 256 + \
		LWIP_VERSION_REVISION <                     \
	0x020201
#if !MEM_LIBC_MALLOC
#error "before lwIP 2.2.1, set MEM_LIBC_MALLOC to 1"
#endif
#elif MEM_LIBC_MALLOC
#error "from lwIP 2.2.1, set MEM_CUSTOM_ALLOCATOR and not MEM_LIBC_MALLOC"
#endif

/*
 * lwIP takes no lock around these calls, and drivers make them in interrupts.
 * A program may define a lock of its own, and must on other processors.
 */
#if TLSF_HAS_INTERRUPT_LOCK
__attribute__((weak)) unsigned long tlsf_handlers_lock(void *context)
{
	return tlsf_interrupts_lock(context);
}

__attribute__((weak)) void tlsf_handlers_unlock(void *context,
						unsigned long state)
{
	tlsf_interrupts_unlock(context, state);
}

__attribute__((weak)) const struct tlsf_lock tlsf_heap_lock = {
	tlsf_handlers_lock,
	tlsf_handlers_unlock,
};
#endif

void *tlsf_lwip_malloc(size_t size)
{
	RECORD_REQUEST(tlsf_lwip_malloc(size), .kind = RECORD_MEMALIGN,
		       .size = size, .align = MEM_ALIGNMENT);
	/* A strong reference: to have no such lock is an error when linking. */
	if (!TLSF_HAS_INTERRUPT_LOCK)
		__asm__("" : : "r"(&tlsf_heap_lock));
	return heap_alloc(tlsf_heaps, size, MEM_ALIGNMENT);
}

void *tlsf_lwip_calloc(size_t n, size_t size)
{
	RECORD_REQUEST(tlsf_lwip_calloc(n, size), .kind = RECORD_MEMALIGN,
		       .size = product_or_max(n, size), .align = MEM_ALIGNMENT);
	size_t bytes = product_or_max(n, size);
	void *ptr = tlsf_lwip_malloc(bytes);

	return ptr ? memset(ptr, 0, bytes) : NULL;
}

void tlsf_lwip_free(void *ptr)
{
	heap_release(tlsf_heaps, ptr);
}
