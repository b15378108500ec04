/* SPDX-License-Identifier: MIT */
/*
 * What the core-*.c tests share. They need only lib's own .c files and a C
 * library, so they also run on microcontrollers: there, lower ARENA_SIZE, which
 * scales their memory and their running time.
 */
#ifndef TESTS_POOL_ARENA_H
#define TESTS_POOL_ARENA_H

#include "inspect.h"

#ifndef ARENA_SIZE
#define ARENA_SIZE (128 * 1024)
#endif

_Static_assert(ARENA_SIZE >= 4096, "the tests need 4 KiB");

static _Alignas(256) unsigned char arena[ARENA_SIZE];

/* A pool in the first @size bytes of the arena, which held junk before. */
static inline void *fresh_pool(size_t size)
{
	memset(arena, 0xa5, sizeof(arena));
	require(tlsf_pool_init(arena, size) != REFUSED);
	return arena;
}

#endif
