// SPDX-License-Identifier: MIT
/* A program that keeps blocks and is refused some: `holder SCENARIO`. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tlsf.h>
#include <tlsf/heap.h>
#include <tlsf/mini.h>
#include <unistd.h>

#include "../support/random.h"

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
	kept = memalign_ex(3, 8, pool);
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
	int index;

	peak_size(); /* Makes heap 0. */
	index = heap_install(other[0], sizeof(other[0]), 7);
	kept = heap_malloc(index + 1, 5);
	kept = heap_malloc(index, 50);
	heap_init(index);
	heap_free(0, heap_calloc(index, 2, 30));
	kept = heap_realloc(0, heap_malloc(index, 10), 70); /* heap */
	HeapInit((uint8_t *)other[1], sizeof(other[1]) / 2);
	uFree(uMalloc(5));
	kept = uMalloc(80); /* mini */
	tlsf_pool_init_empty(pool, 4000);
	add_new_area(pool + 8192, 8192, pool);
	kept = malloc_ex(90, pool);
}

static void evict_or_exit(size_t size, void *cache)
{
	if (size > sizeof(pool))
		exit(EXIT_SUCCESS);
	free_ex(cache, pool);
}

static void hooks(void)
{
	struct tlsf_stats stats;

	tlsf_pool_init(pool, sizeof(pool));
	tlsf_pool_stats(pool, &stats);
	kept = malloc_ex(stats.free - 4, pool);
	tlsf_pool_set_failure_hook(pool, evict_or_exit, malloc_ex(25000, pool));
	kept = malloc_ex(8000, pool);
	kept = malloc_ex(50000, pool);
}

static void endings(void)
{
	void *mapped = tlsf_pool_create(65536, 0, 0);

	kept = malloc_ex(10, mapped);
	destroy_memory_pool(mapped);
	tlsf_pool_init(pool, sizeof(pool));
	kept = malloc_ex(20, pool);
	tlsf_pool_init(pool, 8192);
	kept = malloc_ex(30, pool);
	destroy_memory_pool(pool);
}

/* Each child frees a block of its parent's, and keeps one of its own. */
static void shared(void)
{
	void *memory = mmap(NULL, 65536, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	tlsf_pool_init(memory, 65536);
	for (int i = 0; i < 12; i++) {
		void *message = malloc_ex(100, memory);

		if (!fork()) {
			kept = malloc_ex(1000, memory); /* child */
			free_ex(message, memory);
			_exit(EXIT_SUCCESS);
		}
		wait(NULL);
	}
}

/*
 * Fills the pool at random until it refuses. With @offsets, it then frees the
 * blocks there, and has to be served.
 */
static void crowd(uint64_t seed, char **offsets)
{
	void *blocks[200] = { 0 }, **block;
	size_t size;

	tlsf_pool_init(pool, sizeof(pool));
	do {
		block = &blocks[random_below(&seed, 200)];
		size = 1 + random_size(&seed, 3, 11);
		free_ex(*block, pool);
	} while ((*block = malloc_ex(size, pool)));
	if (!*offsets)
		return;
	for (; *offsets; offsets++)
		free_ex(pool + strtoul(*offsets, NULL, 0), pool);
	if (!malloc_ex(size, pool))
		exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[argc - 1], "sized-frees"))
		sized_frees();
	else if (!strcmp(argv[argc - 1], "heaps"))
		heaps();
	else if (!strcmp(argv[argc - 1], "hooks"))
		hooks();
	else if (!strcmp(argv[argc - 1], "endings"))
		endings();
	else if (!strcmp(argv[argc - 1], "shared"))
		shared();
	else if (argc > 2 && !strcmp(argv[1], "crowd"))
		crowd(strtoul(argv[2], NULL, 0), argv + 3);
	else
		refusals();
	return EXIT_SUCCESS;
}
