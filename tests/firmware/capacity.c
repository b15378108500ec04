// SPDX-License-Identifier: MIT
/* Prints how many blocks of 24 bytes an 8 KiB pool holds. */
#include <stdio.h>
#include <string.h>

#include "tlsf.h"

int main(void)
{
	static _Alignas(8) char pool[8 << 10];
	int blocks = 0;
	void *block;

	init_memory_pool(sizeof(pool), pool);
	for (; (block = malloc_ex(24, pool)); blocks++)
		memset(block, 0xff, 24);
	printf("%d\n", blocks);
	return tlsf_pool_check(pool);
}
