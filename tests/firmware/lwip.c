// SPDX-License-Identifier: MIT
/* The lwIP port, beside the ports for libc and FreeRTOS. */
#include <tlsf/heap.h>
#include <tlsf/interrupts.h>

#include "FreeRTOS.h"
#include "contend.h"
#include "lwip/opt.h"
#include "task.h"

/* The names that lwIP's mem.c calls. */
#ifndef MEM_CUSTOM_MALLOC
#define MEM_CUSTOM_MALLOC mem_clib_malloc
#define MEM_CUSTOM_CALLOC mem_clib_calloc
#define MEM_CUSTOM_FREE mem_clib_free
#endif

/* A kernel whose lock keeps no interrupt out. */
void vTaskSuspendAll(void)
{
}

long xTaskResumeAll(void)
{
	return 0;
}

static unsigned int traced_while_masked;

void stand_in_trace(void *ptr, size_t size, int freed)
{
	unsigned long masked = tlsf_interrupts_lock(NULL);

	(void)ptr;
	(void)size;
	(void)freed;
	traced_while_masked += masked;
	tlsf_interrupts_unlock(NULL, masked);
}

#ifdef configNUMBER_OF_CORES
static volatile unsigned int times_locked;

/* As before the scheduler starts, these keep no interrupt out. */
unsigned long stand_in_lock_cores(void)
{
	times_locked++;
	return 0;
}

void stand_in_unlock_cores(unsigned long state)
{
	(void)state;
}

static void test_cores(void)
{
	unsigned int before = times_locked;

	MEM_CUSTOM_FREE(MEM_CUSTOM_MALLOC(10));
	vPortFree(pvPortMalloc(10));
	require(times_locked >= before + 4);
}
#endif

static void test_calls(void)
{
	int unused = space_unused();
	void *block = MEM_CUSTOM_MALLOC(100);

	require(is_multiple(block, MEM_ALIGNMENT) && space_unused() < unused);
	memset(block, 0xff, 100);
	MEM_CUSTOM_FREE(block);
	block = MEM_CUSTOM_CALLOC(10, 10);
	require(is_multiple(block, MEM_ALIGNMENT));
	require(all_bytes_are(block, 100, 0));
	MEM_CUSTOM_FREE(block);
	require(!MEM_CUSTOM_CALLOC(SIZE_MAX / 2 + 2, 2));
	require(!MEM_CUSTOM_MALLOC(SIZE_MAX) && space_unused() == unused);
}

static void test_malloc(void)
{
	contend(heap_address_from_index(0), PARTY(malloc, free),
		PARTY(MEM_CUSTOM_MALLOC, MEM_CUSTOM_FREE));
}

static void test_kernel(void)
{
	contend(heap_address_from_index(0), PARTY(pvPortMalloc, vPortFree),
		PARTY(MEM_CUSTOM_MALLOC, MEM_CUSTOM_FREE));
}

static void test_trace(void)
{
	vPortFree(pvPortMalloc(10));
	require(!pvPortMalloc(SIZE_MAX) && !traced_while_masked);
}

int main(void)
{
	tap_run("lwIP's blocks are heap 0's, and aligned", test_calls);
	tap_run("a driver's interrupt may cut into malloc", test_malloc);
	tap_run("a driver's interrupt may cut into pvPortMalloc", test_kernel);
	tap_run("the trace macros run with interrupts on", test_trace);
#ifdef configNUMBER_OF_CORES
	tap_run("with several cores, the lock is the kernel's", test_cores);
#endif
	return tap_done();
}
