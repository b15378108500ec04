// SPDX-License-Identifier: MIT
/* The heaps between a kernel's port, with a lock, and libc's, with memory. */
#include <internal/heaps.h>

#include "../../pool/inspect.h"

static _Alignas(16) char memory[4096];
static int kernel_locks, libc_locks;

static unsigned long kernel_lock(void *context)
{
	(void)context;
	return ++kernel_locks;
}

static unsigned long libc_lock(void *context)
{
	(void)context;
	return ++libc_locks;
}

static void unlock(void *context, unsigned long state)
{
	(void)context;
	require(state == (unsigned long)kernel_locks);
}

const struct heap_port tlsf_rtos_port = { { kernel_lock, unlock }, NULL, NULL };
const struct heap_port tlsf_libc_port = { { libc_lock, unlock },
					  memory,
					  memory + sizeof(memory) };

static void test_sources(void)
{
	void *block = tlsf_heap_malloc(0, 100);

	require(is_within(block, memory, sizeof(memory)));
	require(kernel_locks == 1 && !libc_locks);
	tlsf_heap_free(0, block);
}

static void test_peak(void)
{
	require(tlsf_heap_stats(0).peak > tlsf_heap_stats(0).used);
	tlsf_heap_reset_peak(0);
	require(tlsf_heap_stats(0).peak == tlsf_heap_stats(0).used);
	tlsf_heap_reset_peak(1);
	require(tlsf_heap_peak_size(1) == -1);
}

static int print_nothing(const char *format, ...)
{
	return !format;
}

/* Hooks would make a refused request try again, and take the lock for that. */
static void test_walks(void)
{
	int before = kernel_locks;

	require(tlsf_heap_census(0).free_blocks == 1 && kernel_locks > before);
	tlsf_heap_print(0, print_nothing);
	require(!tlsf_heap_init(0));
	before = kernel_locks;
	require(!tlsf_heap_malloc(0, sizeof(memory)));
	require(kernel_locks == before + 1);
}

int main(void)
{
	tap_run("the kernel gives the lock, and libc the memory", test_sources);
	tap_run("the peak can be lowered", test_peak);
	tap_run("a walk takes the lock, and leaves no hooks", test_walks);
	return tap_done();
}
