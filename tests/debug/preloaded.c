// SPDX-License-Identifier: MIT
/* Correct uses of malloc, about which TLSF_CHECK=1 must stay silent. */
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../pool/payload.h"
#include "../support/random.h"
#include "../support/tap.h"

#define MIB ((size_t)1 << 20)

static void *early[2];

/* This runs before any library's constructor has read the settings. */
static void allocate_early(void)
{
	early[0] = calloc(1, 10);
	early[1] = calloc(1, 5000);
}

static void (*const preinit)(void)
	__attribute__((section(".preinit_array"), used)) = allocate_early;

/* No other mode makes the usable size the size asked for. */
static void test_checked(void)
{
	void *ptr = malloc(3);

	require(malloc_usable_size(ptr) == 3);
	free(ptr);
}

static void test_early_blocks(void)
{
	require(malloc_usable_size(early[0]) > 10);
	early[0] = realloc(early[0], 3000);
	require(all_bytes_are(early[0], 10, 0));
	free(early[0]);
	early[1] = realloc(early[1], 4999);
	require(malloc_usable_size(early[1]) >= 5000);
	free(early[1]);
}

static void test_alignments(void)
{
	for (size_t align = 1; align <= 16 * MIB; align *= 2) {
		char *small = memalign(align, 100);
		char *huge = memalign(align, 40 * MIB);

		require(small && !((uintptr_t)small % align));
		require(huge && !((uintptr_t)huge % align));
		small[99] = 1;
		huge[40 * MIB - 1] = 1;
		require(malloc_usable_size(huge) == 40 * MIB);
		free(huge);
		free(small);
	}
}

static void test_calloc(void)
{
	for (size_t size = 1; size < 2 * MIB; size *= 3) {
		char *ptr;

		free(malloc(size));
		malloc_trim(0);
		ptr = calloc(1, size);
		require(all_bytes_are(ptr, size, 0));
		free(ptr);
	}
}

static void test_growth(void)
{
	char *ptr = NULL;
	int moves = 0;

	for (size_t size = 1; size < MIB; size++) {
		uintptr_t before = (uintptr_t)ptr;

		ptr = realloc(ptr, size);
		ptr[size - 1] = 7;
		moves += (uintptr_t)ptr != before;
	}
	require(moves < 100);
	ptr = realloc(ptr, 1000);
	require(all_bytes_are(ptr, 1000, 7));
	free(ptr);
}

/* The heap is filled, so the blocks freed last have to leave the quarantine. */
static void test_limit(void)
{
	static void *blocks[256];
	volatile size_t endless = SIZE_MAX;
	size_t count = 0;

	while (count < 256 && (blocks[count] = malloc(4 * MIB)))
		count++;
	require(count > 32 && count < 64 && errno == ENOMEM);
	require(!malloc(endless) && !realloc(blocks[0], endless));
	require(!realloc(blocks[0], 100 * MIB) && errno == ENOMEM);
	free(blocks[1]);
	blocks[1] = malloc(4 * MIB);
	require(blocks[1]);
	while (count)
		free(realloc(blocks[--count], 1));
}

static void *trade_blocks(void *seed_pointer)
{
	static void *traded[64];
	uint64_t seed = (uintptr_t)seed_pointer;

	for (;;) {
		void **slot = &traded[random_below(&seed, 64)];
		size_t size = random_size(&seed, 1, 14);
		void *ptr = __atomic_exchange_n(slot, NULL, __ATOMIC_ACQ_REL);

		ptr = realloc(ptr, size);
		memset(ptr, 1, size);
		free(__atomic_exchange_n(slot, ptr, __ATOMIC_ACQ_REL));
	}
	return NULL;
}

/* The look at every block on exit happens in the middle of their calls. */
static void test_exit_and_fork_under_threads(void)
{
	pthread_t thread;
	int status;

	for (uintptr_t seed = 0; seed < 4; seed++)
		require(!pthread_create(&thread, NULL, trade_blocks,
					(void *)seed));
	for (int round = 0; round < 10; round++) {
		pid_t child = fork();

		if (!child) {
			free(malloc(100));
			exit(0);
		}
		require(waitpid(child, &status, 0) == child && !status);
	}
}

int main(void)
{
	tap_run("the heap is a checked one", test_checked);
	tap_run("blocks from before the settings", test_early_blocks);
	tap_run("every alignment", test_alignments);
	tap_run("calloc of poisoned memory", test_calloc);
	tap_run("growth in small steps", test_growth);
	tap_run("a heap at its limit", test_limit);
	tap_run("exit and fork under threads",
		test_exit_and_fork_under_threads);
	return tap_done();
}
