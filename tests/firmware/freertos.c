// SPDX-License-Identifier: MIT
/*
 * The FreeRTOS port, against a stand-in for the kernel. Built with ucHeap or
 * with regions only, and with a libc port (WITH_LIBC) or without.
 */
#include <tlsf/heap.h>

#include "FreeRTOS.h"
#include "task.h"
#include "tests/pool/inspect.h"
#include "timer.h"

#if configAPPLICATION_ALLOCATED_HEAP
uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#endif

static uint8_t low[4096], high[16384];

/* Volatile, since the compiler assumes that malloc() changes none of it. */
static volatile struct {
	bool started;
	int suspensions;
	int depth;
	int failed_asserts;
	int failures;
	int depth_at_failure;
} kernel;

static struct trace {
	void *ptr;
	size_t size;
	bool freed;
	bool locked;
} traced;

long xTaskGetSchedulerState(void)
{
	return kernel.started ? taskSCHEDULER_RUNNING :
				taskSCHEDULER_NOT_STARTED;
}

void vTaskSuspendAll(void)
{
	kernel.suspensions++;
	kernel.depth++;
}

long xTaskResumeAll(void)
{
	kernel.depth--;
	return 0;
}

void vApplicationMallocFailedHook(void)
{
	kernel.failures++;
	kernel.depth_at_failure += kernel.depth;
}

void stand_in_assert(int holds)
{
	kernel.failed_asserts += !holds;
}

void stand_in_trace(void *ptr, size_t size, int freed)
{
	traced = (struct trace){ ptr, size, freed, kernel.depth };
}

static void *pool(void)
{
	require(!kernel.depth && is_intact(heap_address_from_index(0)));
	return heap_address_from_index(0);
}

static void define_regions(void)
{
	const HeapRegion_t regions[] = { { low + 1, sizeof(low) - 1 },
					 { high, sizeof(high) },
					 { NULL, 0 } };

	vPortDefineHeapRegions(regions);
}

static volatile size_t free_in_handler, least_in_handler;

static void timer_expired(void)
{
	timer_stop();
	least_in_handler = xPortGetMinimumEverFreeHeapSize();
	free_in_handler = xPortGetFreeHeapSize();
}

/* The real kernel asserts if a handler takes its lock. */
static void ask_in_handler(void)
{
	int suspensions = kernel.suspensions;

	free_in_handler = SIZE_MAX;
	timer_start(100);
	while (free_in_handler == SIZE_MAX)
		continue;
	require(kernel.suspensions == suspensions);
}

static void test_handler_first(void)
{
	ask_in_handler();
	require(!free_in_handler && !least_in_handler);
}

static void test_handler(void)
{
	ask_in_handler();
	require(free_in_handler == stats_of(pool()).free);
	require(least_in_handler == xPortGetMinimumEverFreeHeapSize());
}

static void test_before_start(void)
{
	heap_free(0, heap_malloc(0, 1));
	kernel.started = true;
	require((kernel.suspensions == 0) == INCLUDE_xTaskGetSchedulerState);
}

static void test_source(void)
{
	vPortInitialiseBlocks();
#ifdef configTOTAL_HEAP_SIZE
	require(xPortGetFreeHeapSize() > configTOTAL_HEAP_SIZE / 2);
	require(stats_of(pool()).capacity < configTOTAL_HEAP_SIZE);
#else
	require(!xPortGetFreeHeapSize() && !pvPortMalloc(1));
#endif
#if configAPPLICATION_ALLOCATED_HEAP
	require(pool() == ucHeap);
#endif
}

static void test_regions(void)
{
	const HeapRegion_t bad[] = { { NULL, 4096 }, { NULL, 0 } };
	size_t before = xPortGetFreeHeapSize();
	void *block;

	define_regions();
	require(xPortGetFreeHeapSize() > before + sizeof(high));
	block = pvPortMalloc(15000);
	require(block && !kernel.failed_asserts);
	vPortFree(block);
	vPortDefineHeapRegions(bad);
	require(kernel.failed_asserts-- == 1);
}

static void test_blocks(void)
{
	size_t before = xPortGetFreeHeapSize();
	void *blocks[8];

	for (size_t i = 0; i < COUNT(blocks); i++) {
		blocks[i] = i % 2 ? pvPortMalloc(41) : pvPortCalloc(41, 1);
		require(blocks[i] &&
			is_multiple(blocks[i], portBYTE_ALIGNMENT));
		require(i % 2 || all_bytes_are(blocks[i], 41, 0));
		stamp(blocks[i], 41, i);
	}
	for (size_t i = 0; i < COUNT(blocks); i++) {
		require(is_stamped(blocks[i], 41, i));
		vPortFree(blocks[i]);
	}
	vPortFree(NULL);
	require(xPortGetFreeHeapSize() == before && pool());
}

static void test_failures(void)
{
	kernel.failures = 0;
	require(!pvPortMalloc(0) && !pvPortMalloc(SIZE_MAX));
	require(!pvPortMalloc(1 << 20) && !traced.ptr && !traced.size);
	require(!pvPortCalloc(SIZE_MAX / 2 + 2, 2));
	require(kernel.failures == 3 * configUSE_MALLOC_FAILED_HOOK);
	require(!kernel.depth_at_failure && pool());
}

static void test_trace(void)
{
	void *block = pvPortMalloc(100);
	size_t size = traced.size;

	require(traced.ptr == block && !traced.freed && traced.locked);
	vPortFree(block);
	require(traced.ptr == block && traced.freed && traced.locked);
	require(size >= 100 && traced.size == size);
}

/* A free block's first and last words are the allocator's. */
static void test_clearing(void)
{
	uint8_t *block = pvPortMalloc(200);
	uint8_t expected = 0xff;

#ifdef configHEAP_CLEAR_MEMORY_ON_FREE
	expected = 0;
#endif
	memset(block, 0xff, 200);
	vPortFree(block);
	require(all_bytes_are(block + 8, 184, expected));
}

static void test_statistics(void)
{
	HeapStats_t before, after;
	void *block;

	xPortResetHeapMinimumEverFreeHeapSize();
	require(xPortGetMinimumEverFreeHeapSize() == xPortGetFreeHeapSize());
	vPortGetHeapStats(&before);
	vPortFree(pvPortMalloc(3000));
	block = pvPortMalloc(10);
	vPortGetHeapStats(&after);

	require(after.xNumberOfSuccessfulAllocations ==
		before.xNumberOfSuccessfulAllocations + 2);
	require(after.xNumberOfSuccessfulFrees ==
		before.xNumberOfSuccessfulFrees + 1);
	require(after.xAvailableHeapSpaceInBytes == stats_of(pool()).free);
	require(after.xMinimumEverFreeBytesRemaining <
		before.xAvailableHeapSpaceInBytes - 3000);
	require(after.xNumberOfFreeBlocks == free_blocks(pool()));
	require(after.xSizeOfLargestFreeBlockInBytes ==
		tlsf_pool_largest(pool()));
	require(after.xSizeOfSmallestFreeBlockInBytes &&
		after.xSizeOfSmallestFreeBlockInBytes <
			after.xSizeOfLargestFreeBlockInBytes);
	vPortFree(block);
}

#ifdef WITH_LIBC
static void test_one_heap(void)
{
	size_t before = xPortGetFreeHeapSize();
	int suspensions = kernel.suspensions;
	void *volatile block = malloc(500);

	require(kernel.suspensions == suspensions + 1);
	require(xPortGetFreeHeapSize() < before - 500);
	vPortFree(block);
	free(pvPortMalloc(500));
	require(xPortGetFreeHeapSize() == before && pool());
}
#endif

static void test_reset(void)
{
	size_t blocks = stats_of(pool()).blocks;
	HeapStats_t stats;

	require(pvPortMalloc(100));
	vPortHeapResetState();
	define_regions();
	vPortGetHeapStats(&stats);
	require(!stats.xNumberOfSuccessfulAllocations &&
		!kernel.failed_asserts);
#ifdef WITH_LIBC
	require(stats_of(pool()).blocks == blocks + 1);
#else
	require(!blocks && !stats_of(pool()).blocks);
#endif
}

int main(void)
{
	tap_run("a handler does not start the heap", test_handler_first);
	tap_run("no lock before the start, if that can be told",
		test_before_start);
	tap_run("heap 0 is ucHeap, if there is one", test_source);
	tap_run("regions join heap 0; a bad one asserts", test_regions);
	tap_run("blocks are aligned as the port asks", test_blocks);
	tap_run("the failure hook runs after unlocking", test_failures);
	tap_run("the trace macros see each block", test_trace);
	tap_run("freed memory is cleared only if asked", test_clearing);
	tap_run("the statistics calls", test_statistics);
	tap_run("a handler may ask for the free bytes", test_handler);
#ifdef WITH_LIBC
	tap_run("malloc has the same heap and lock", test_one_heap);
#endif
	tap_run("a reset spares the C library's blocks only", test_reset);
	return tap_done();
}
