// SPDX-License-Identifier: MIT
/* A program that keeps blocks and is refused some: `holder SCENARIO`. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tlsf.h>
#include <tlsf/heap.h>
#include <tlsf/mini.h>

void free_sized(void *block, size_t size) __attribute__((weak));
void free_aligned_sized(void *block, size_t align, size_t size)
	__attribute__((weak));

static _Alignas(4096) char pool[32768], other[2][8192];
static void *volatile kept;

static void *listener(void *unused)
{
	pthread_setname_np(pthread_self(), "a\"b");
	for (int i = 0; i < 3; i++)
		kept = malloc_ex(100, pool); /* leak */
	return unused;
}

static void refusals(void)
{
	void *frames[3];
	pthread_t thread;

	tlsf_pool_init(pool, sizeof(pool));
	frames[0] = malloc_ex(9000, pool);
	pthread_create(&thread, NULL, listener, NULL);
	pthread_join(thread, NULL);
	frames[1] = malloc_ex(9000, pool);
	kept = calloc_ex(2, 12, pool); /* splitter */
	frames[2] = malloc_ex(9000, pool);
	for (int i = 0; i < 3; i++)
		free_ex(frames[i], pool);
	for (int i = 0; i < 2; i++)
		kept = malloc_ex(17000, pool); /* refused */
	kept = malloc_ex(40000, pool);
	kept = memalign_ex((size_t)1 << 46, 8, pool);
}

static void sized_frees(void)
{
	for (int i = 0; i < 10; i++) {
		free_sized(malloc(1000), 1000);
		free_aligned_sized(aligned_alloc(64, 640), 64, 640);
	}
}

static void heaps(void)
{
	int index = heap_install(other[0], sizeof(other[0]), 7);

	kept = heap_malloc(index, 50);
	heap_init(index);
	heap_free(0, heap_calloc(index, 2, 30));
	kept = heap_realloc(0, heap_malloc(index, 10), 70);
	HeapInit((uint8_t *)other[1], sizeof(other[1]) / 2);
	uFree(uMalloc(5));
	kept = uMalloc(80);
	tlsf_pool_init_empty(pool, 4000);
	add_new_area(pool + 8192, 8192, pool);
	kept = malloc_ex(90, pool);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[argc - 1], "sized-frees"))
		sized_frees();
	else if (!strcmp(argv[argc - 1], "heaps"))
		heaps();
	else
		refusals();
	return EXIT_SUCCESS;
}
