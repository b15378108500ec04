// SPDX-License-Identifier: MIT
/* The least that counts as an allocator, as a library or inside a program. */
#include <stdlib.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
	return __libc_malloc(size);
}
