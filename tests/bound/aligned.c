// SPDX-License-Identifier: MIT
/* Lets ../firmware/count.c, which passes two arguments, count memalign_ex(). */
#include "tlsf.h"

void *malloc_aligned(size_t size, void *pool);

void *malloc_aligned(size_t size, void *pool)
{
	return memalign_ex(64, size, pool);
}
