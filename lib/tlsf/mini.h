/* SPDX-License-Identifier: MIT */
/*
 * One heap, four calls. See HeapInit(3).
 *
 * Define TLSF_NO_SHORT_NAMES to get only the names that start with tlsf_.
 */
#ifndef TLSF_MINI_H
#define TLSF_MINI_H

#include <stdint.h>

/* Inlined at -O0 too, so that tlsf-trace sees who called it. */
#if defined(__GNUC__) && !defined(__OPTIMIZE__)
#define TLSF_WRAPPER __attribute__((__always_inline__))
#else
#define TLSF_WRAPPER
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Makes a fresh heap in @heap, at any address, whatever it held, and forgets
 * the one before. If @heap is NULL or too small there is then no heap.
 */
void tlsf_mini_init(uint8_t *heap, uint32_t size);

/* Bounded time. NULL if nothing fits, or there is no heap. */
void *tlsf_mini_malloc(uint32_t size);

/* Bounded time. Ignores NULL; a freed or foreign pointer is misuse. */
void tlsf_mini_free(void *ptr);

/* Free bytes in all, or 0 if there is no heap. */
uint32_t tlsf_mini_available(void);

#ifndef TLSF_NO_SHORT_NAMES
static inline void HeapInit(uint8_t *heap, uint32_t size)
{
	tlsf_mini_init(heap, size);
}

TLSF_WRAPPER static inline void *uMalloc(uint32_t size)
{
	return tlsf_mini_malloc(size);
}

static inline void uFree(void *ptr)
{
	tlsf_mini_free(ptr);
}

static inline uint32_t uGetAvailable(void)
{
	return tlsf_mini_available();
}
#endif

#ifdef __cplusplus
}
#endif

#endif
