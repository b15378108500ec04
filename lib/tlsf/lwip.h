/* SPDX-License-Identifier: MIT */
/*
 * Sends lwIP's allocations to heap 0. Include it at the end of lwipopts.h, and
 * link ports/lwip.c. See tlsf_lwip_malloc(3).
 */
#ifndef TLSF_LWIP_H
#define TLSF_LWIP_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

void *tlsf_lwip_malloc(size_t size);
void *tlsf_lwip_calloc(size_t n, size_t size);
void tlsf_lwip_free(void *ptr);

#ifdef __cplusplus
}
#endif

/* lwIP's version is not known yet, so ports/lwip.c checks the choice. */
#if defined(MEM_LIBC_MALLOC) && MEM_LIBC_MALLOC
#define mem_clib_malloc tlsf_lwip_malloc
#define mem_clib_calloc tlsf_lwip_calloc
#define mem_clib_free tlsf_lwip_free
#elif defined(MEM_CUSTOM_ALLOCATOR) && MEM_CUSTOM_ALLOCATOR
#define MEM_CUSTOM_MALLOC tlsf_lwip_malloc
#define MEM_CUSTOM_CALLOC tlsf_lwip_calloc
#define MEM_CUSTOM_FREE tlsf_lwip_free
#else
#error "first set MEM_LIBC_MALLOC (to lwIP 2.2.0) or MEM_CUSTOM_ALLOCATOR to 1"
#endif

#endif
