// SPDX-License-Identifier: MIT
/* An image that uses only init, malloc and free of one interface, or none. */
#include "tlsf.h"
#include "tlsf/mini.h"

int main(void)
{
#ifdef USE_POOL
	static char pool[8 << 10];

	init_memory_pool(sizeof(pool), pool);
	free_ex(malloc_ex(24, pool), pool);
#elif defined(USE_MINI)
	static uint8_t heap[8 << 10];

	HeapInit(heap, sizeof(heap));
	uFree(uMalloc(24));
#endif
	return 0;
}
