// SPDX-License-Identifier: MIT
/* Must stop at the second free. */
#include <stdio.h>
#include <tlsf/mini.h>

int main(void)
{
	static uint8_t heap[1024];
	void *block;

	HeapInit(heap, sizeof(heap));
	block = uMalloc(1);
	uFree(block);
	puts("freed once");
	uFree(block);
	puts("freed twice");
	return 0;
}
