/* SPDX-License-Identifier: MIT */
/*
 * Requests to Valgrind's Memcheck. A build without Valgrind's headers never
 * finds it running.
 */
#ifndef TLSF_LINUX_MEMCHECK_H
#define TLSF_LINUX_MEMCHECK_H

#include "../../core/compiler.h"

#ifndef __CHECKER__
#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#endif
#endif

#if defined(VALGRIND_GET_VBITS) && !defined(NVALGRIND)
#define memcheck_request(name, a, b, c) \
	VALGRIND_DO_CLIENT_REQUEST_EXPR(0, VG_USERREQ__##name, a, b, c, 0, 0)
#else
static inline uintptr_t memcheck_ignore(uintptr_t arguments)
{
	(void)arguments;
	return 0;
}

#define memcheck_request(name, a, b, c) \
	memcheck_ignore((uintptr_t)(a) | (uintptr_t)(b) | (uintptr_t)(c))
#endif

/* Copies which bits are defined. False if any byte is hidden. */
static inline bool memcheck_get_bits(uintptr_t start, void *bits, size_t size)
{
	return memcheck_request(GET_VBITS, start, bits, size) == 1;
}

static inline void memcheck_set_bits(uintptr_t start, void *bits, size_t size)
{
	(void)memcheck_request(SET_VBITS, start, bits, size);
}

static inline bool memcheck_is_shown(const void *address)
{
	char bits;

	return memcheck_get_bits((uintptr_t)address, &bits, 1);
}

/* False under Valgrind's other tools, whose measurements must not change. */
static inline bool memcheck_is_running(void)
{
	return memcheck_is_shown("");
}

/* While a thread is muted, what it reads from hidden memory is defined. */
static inline void memcheck_mute(void)
{
	(void)memcheck_request(CHANGE_ERR_DISABLEMENT, 1, 0, 0);
}

static inline void memcheck_unmute(void)
{
	(void)memcheck_request(CHANGE_ERR_DISABLEMENT, -1, 0, 0);
}

static inline void memcheck_hide(uintptr_t start, size_t size)
{
	(void)memcheck_request(MAKE_MEM_NOACCESS, start, size, 0);
}

static inline void memcheck_show(uintptr_t start, size_t size)
{
	(void)memcheck_request(MAKE_MEM_DEFINED, start, size, 0);
}

/* A book lists blocks. Adding or removing one hides @red_zone on each side. */
static inline void memcheck_open_book(const void *book, size_t red_zone)
{
	(void)memcheck_request(CREATE_MEMPOOL, book, red_zone, 0);
}

static inline bool memcheck_has_book(const void *book)
{
	return memcheck_request(MEMPOOL_EXISTS, book, 0, 0);
}

/* Hides the blocks still in it. */
static inline void memcheck_close_book(const void *book)
{
	(void)memcheck_request(DESTROY_MEMPOOL, book, 0, 0);
}

static inline void memcheck_alloc(const void *book, uintptr_t start,
				  size_t size)
{
	(void)memcheck_request(MEMPOOL_ALLOC, book, start, size);
}

static inline void memcheck_free(const void *book, uintptr_t start)
{
	(void)memcheck_request(MEMPOOL_FREE, book, start, 0);
}

/* An empty block that counts as one of malloc's. */
static inline void memcheck_pretend_malloc(const void *address)
{
	(void)memcheck_request(MALLOCLIKE_BLOCK, address, 0, 0);
}

static inline void memcheck_pretend_free(const void *address)
{
	(void)memcheck_request(FREELIKE_BLOCK, address, 0, 0);
}

#endif
