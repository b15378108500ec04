// SPDX-License-Identifier: MIT
/* What <tlsf/heap.h> and <tlsf/mini.h> do on Linux alone. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tlsf/heap.h>
#include <tlsf/mini.h>
#include <unistd.h>

#include "../../pool/inspect.h"

#define THREADS 4

static uint8_t mini[64 << 10];
static uint8_t memories[THREADS][16 << 10];

/* The wait status of a child that runs @body, with no messages or core. */
static int status_of(void (*body)(void))
{
	int status = -1;
	pid_t child = fork();

	if (!child) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		close(STDERR_FILENO);
		alarm(60);
		body();
		_exit(EXIT_SUCCESS);
	}
	require(waitpid(child, &status, 0) == child);
	return status;
}

static void start_without_memory(void)
{
	struct rlimit limit;
	bool refused;

	getrlimit(RLIMIT_AS, &limit);
	setrlimit(RLIMIT_AS, &(struct rlimit){ 0, limit.rlim_max });
	errno = EDOM;
	refused = !heap_malloc(0, 1) && errno == EDOM;
	setrlimit(RLIMIT_AS, &limit);
	_exit(!refused || !heap_malloc(0, 1));
}

static void test_failed_mapping(void)
{
	require(!status_of(start_without_memory));
}

static void test_resize_after_growth(void)
{
	char *block = heap_malloc(0, 4 << 20);

	stamp(block, 100, 3);
	require(heap_realloc(0, block, 100) == block);
	block = heap_realloc(0, block, 16 << 20);
	require(block && is_stamped(block, 100, 3));
	heap_free(0, block);
	require(is_intact(heap_address_from_index(0)));
}

static void test_growth(void)
{
	const size_t size = 8 << 20;
	void *block = heap_calloc(0, 1, 100);

	require(block && space_unused() < (int)size);
	block = heap_realloc(0, block, size);
	require(block && all_bytes_are(block, 100, 0));
	heap_free(0, block);
	require(space_unused() > (int)size && peak_size() > (int)size);
	require(heap_malloc(0, size) && heap_init(0) == 0);
	require(!stats_of(heap_address_from_index(0)).blocks);
}

/* Installs a heap while others allocate. Returns NULL if all went well. */
static void *churn(void *memory)
{
	uint8_t seed = (uint8_t)(((uint8_t *)memory - memories[0]) >> 14);
	int index = heap_install(memory, sizeof(memories[0]), 10 + seed);

	for (size_t round = 0; round < 5000; round++) {
		size_t size = 1 + round % 200;
		void *blocks[] = { heap_malloc(0, size),
				   heap_malloc(index, size), uMalloc(size) };

		for (size_t i = 0; i < COUNT(blocks); i++) {
			if (!blocks[i])
				return memory;
			stamp(blocks[i], size, seed);
		}
		for (size_t i = 0; i < COUNT(blocks); i++) {
			if (!is_stamped(blocks[i], size, seed))
				return memory;
		}
		heap_free(0, blocks[0]);
		heap_free(0, blocks[1]);
		uFree(blocks[2]);
	}
	return NULL;
}

static void allocate_once(void)
{
	_exit(!heap_malloc(0, 1) || !uMalloc(1));
}

static void test_threads(void)
{
	pthread_t threads[THREADS];
	int failures = 0;

	HeapInit(mini, sizeof(mini));
	for (int i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, churn, memories[i]));
	for (int i = 0; i < 20; i++)
		failures += !!status_of(allocate_once);
	for (int i = 0; i < THREADS; i++) {
		void *failed;

		pthread_join(threads[i], &failed);
		failures += !!failed;
	}
	require(!failures && is_intact(mini) && !stats_of(mini).blocks);
	for (int index = 0; index <= THREADS; index++) {
		require(is_intact(heap_address_from_index(index)));
		require(!stats_of(heap_address_from_index(index)).blocks);
	}
}

static void test_saturation(void)
{
	const size_t size = (size_t)INT_MAX + (1 << 20);
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int index;

	require(memory != MAP_FAILED);
	index = heap_install(memory, size, 1);
	require(heap_space_unused(index) == INT_MAX);
	require(heap_malloc(index, INT_MAX));
	require(heap_peak_size(index) == INT_MAX);
	require(heap_space_unused(index) < 1 << 20);
}

static void free_to_mini_twice(void)
{
	void *block = uMalloc(1);

	uFree(block);
	uFree(block);
}

static void free_to_replaced_mini(void)
{
	void *block = uMalloc(1);

	HeapInit(NULL, 0);
	uFree(block);
}

static void free_to_heap_twice(void)
{
	void *block = heap_malloc(1, 1);

	heap_free(1, block);
	heap_free(1, block);
}

static void free_mini_block_to_heap(void)
{
	heap_free(0, uMalloc(1));
}

static void test_misuse(void)
{
	void (*const faults[])(
		void) = { free_to_mini_twice, free_to_replaced_mini,
			  free_to_heap_twice, free_mini_block_to_heap };

	for (size_t i = 0; i < COUNT(faults); i++) {
		int status = status_of(faults[i]);

		require(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
	}
}

int main(void)
{
	tap_run("heap 0 recovers from a failed mmap", test_failed_mapping);
	tap_run("heap 0 grows", test_growth);
	tap_run("its later areas' blocks can be resized",
		test_resize_after_growth);
	tap_run("threads install, allocate and fork at once", test_threads);
	if (SIZE_BITS == 64)
		tap_run("figures stop at INT_MAX", test_saturation);
	else
		tap_skip("figures stop at INT_MAX", "no heap is that large");
	tap_run("double and foreign frees abort", test_misuse);
	return tap_done();
}
