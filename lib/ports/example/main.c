// SPDX-License-Identifier: MIT
/* The C library on heap 0, and a second heap for what is large. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tlsf/heap.h>

#define SDRAM_ID 1
#define FRAME_BYTES (320 * 240 * 2)

extern char sdram_start[], sdram_end[];

int main(void)
{
	int sdram =
		heap_install(sdram_start, sdram_end - sdram_start, SDRAM_ID);
	char *frame = heap_malloc(sdram, FRAME_BYTES);
	char *name = strdup("camera");
	int status = frame && name ? EXIT_SUCCESS : EXIT_FAILURE;

	if (status == EXIT_SUCCESS)
		printf("%s at %p, its frame at %p\n", name, name, frame);
	heap_print_heaps();

	free(frame); /* Takes a block of any heap. */
	free(name);
	printf("peak use: %d and %d bytes\n", peak_size(),
	       heap_peak_size(sdram));
	return status;
}
