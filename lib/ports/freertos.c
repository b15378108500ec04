// SPDX-License-Identifier: MIT
/* The port for FreeRTOS, in place of heap_4.c or heap_5.c, on heap 0. */
#include <string.h>

#include "../internal/heaps.h"

/* In this order: task.h needs the other. */
#include "FreeRTOS.h"

#include "task.h"

#if !configSUPPORT_DYNAMIC_ALLOCATION
#error "this port needs configSUPPORT_DYNAMIC_ALLOCATION"
#endif

#if defined(configENABLE_HEAP_PROTECTOR) && configENABLE_HEAP_PROTECTOR
#error "configENABLE_HEAP_PROTECTOR is not supported: links are not masked"
#endif

#if portUSING_MPU_WRAPPERS
#error "the MPU ports are not supported: this heap is not privileged data"
#endif

#ifndef configHEAP_CLEAR_MEMORY_ON_FREE
#define configHEAP_CLEAR_MEMORY_ON_FREE 0
#endif

/* The kernel's branch for several cores had the shorter name. */
#if (defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1) || \
	(defined(configNUM_CORES) && configNUM_CORES > 1)
#define HAS_SEVERAL_CORES
#endif

#if configAPPLICATION_ALLOCATED_HEAP
extern uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#define HAS_UCHEAP
#elif defined(configTOTAL_HEAP_SIZE)
static uint8_t ucHeap[configTOTAL_HEAP_SIZE];
#define HAS_UCHEAP
#endif

/* The kernel declares this only if it is used, and old kernels never. */
void vApplicationMallocFailedHook(void);

#pragma weak tlsf_libc_port
#pragma weak tlsf_heap_lock

/* Of this port's calls alone. */
static size_t allocations;
static size_t frees;

/*
 * Until the scheduler starts, resuming it leaves interrupts masked. That must
 * not come of a printf() in main(), so the lock is skipped while it can be.
 */
static unsigned long scheduler_lock(void *context)
{
	(void)context;
#if INCLUDE_xTaskGetSchedulerState || configUSE_TIMERS
	if (xTaskGetSchedulerState() == taskSCHEDULER_NOT_STARTED)
		return false;
#endif
	vTaskSuspendAll();
	return true;
}

static void scheduler_unlock(void *context, unsigned long suspended)
{
	(void)context;
	if (suspended)
		(void)xTaskResumeAll();
}

#ifdef HAS_SEVERAL_CORES
/*
 * This form of critical section suits a task as well. It does nothing until the
 * scheduler starts, when a driver's handler may be running already.
 */
unsigned long tlsf_handlers_lock(void *context)
{
	unsigned long state = portSET_INTERRUPT_MASK_FROM_ISR();

	(void)context;
	(void)taskENTER_CRITICAL_FROM_ISR();
	return state;
}

void tlsf_handlers_unlock(void *context, unsigned long state)
{
	(void)context;
	taskEXIT_CRITICAL_FROM_ISR(state);
	portCLEAR_INTERRUPT_MASK_FROM_ISR(state);
}
#endif

const struct heap_port tlsf_rtos_port = {
	.lock = { scheduler_lock, scheduler_unlock },
#ifdef HAS_UCHEAP
	.start = ucHeap,
	.end = ucHeap + sizeof(ucHeap),
#endif
};

/* Under the kernel's simulator, the library may have a mutex instead. */
ALWAYS_INLINE bool scheduler_is_the_lock(void)
{
#ifdef __linux__
	return false;
#else
	return !&tlsf_heap_lock;
#endif
}

/* The scheduler is suspended, so if that is the lock, there is none to take. */
ALWAYS_INLINE void *alloc_suspended(size_t size)
{
	unsigned long state = scheduler_is_the_lock() ? false : heaps_lock();
	void *ptr = heap_try_alloc(tlsf_heaps, size, portBYTE_ALIGNMENT);

	if (unlikely(!ptr))
		return tlsf_heap_alloc_rest(tlsf_heaps, size,
					    portBYTE_ALIGNMENT, state);
	if (!scheduler_is_the_lock())
		heaps_unlock(state);
	return ptr;
}

/*
 * As in heap_4.c, the trace macros run with the scheduler suspended, to keep
 * them in order, and under no other lock, so that they may use the heap.
 */
ALWAYS_INLINE void *port_alloc(size_t size)
{
	void *ptr = NULL;

	vTaskSuspendAll();
	if (likely(size))
		ptr = RECORDED(alloc_suspended(size), .kind = RECORD_MEMALIGN,
			       .size = size, .align = portBYTE_ALIGNMENT);
	if (likely(ptr))
		allocations++;
	traceMALLOC(ptr, malloc_usable_size_ex(ptr, NULL));
	(void)xTaskResumeAll();
	if (configUSE_MALLOC_FAILED_HOOK && !ptr)
		vApplicationMallocFailedHook();
	return ptr;
}

void *pvPortMalloc(size_t size)
{
	return port_alloc(size);
}

/* The recorder takes the caller from the function that it is inlined in. */
void *pvPortCalloc(size_t n, size_t size)
{
	void *ptr = NULL;
	size_t bytes;

	if (!__builtin_mul_overflow(n, size, &bytes))
		ptr = TLSF_TRACE ? port_alloc(bytes) : pvPortMalloc(bytes);
	return ptr ? memset(ptr, 0, bytes) : NULL;
}

void vPortFree(void *ptr)
{
	if (!ptr)
		return;
	if (configHEAP_CLEAR_MEMORY_ON_FREE)
		memset(ptr, 0, tlsf_heap_usable_size(ptr));

	vTaskSuspendAll();
	traceFREE(ptr, malloc_usable_size_ex(ptr, NULL));
	frees++;
	if (scheduler_is_the_lock()) {
		tlsf_heap_free_locked(ptr, true, tlsf_heaps);
		return;
	}
	heap_release(tlsf_heaps, ptr);
	(void)xTaskResumeAll();
}

void vPortDefineHeapRegions(const HeapRegion_t *const regions)
{
	for (const HeapRegion_t *region = regions; region->xSizeInBytes;
	     region++) {
		bool good_region = tlsf_heap_extend(region->pucStartAddress,
						    region->xSizeInBytes);

		configASSERT(good_region);
		(void)good_region;
	}
}

static bool is_in_handler(void)
{
	unsigned long number = 0;

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
	__asm__ volatile("mrs %0, ipsr" : "=r"(number));
#endif
	return number;
}

#if TLSF_TRACE
#if !INCLUDE_xTaskGetSchedulerState && !configUSE_TIMERS
#error "TLSF_TRACE needs INCLUDE_xTaskGetSchedulerState, to name the tasks"
#endif

const char *tlsf_rtos_task(void)
{
	if (is_in_handler())
		return "interrupt";
	if (xTaskGetSchedulerState() == taskSCHEDULER_NOT_STARTED)
		return "start-up";
	return pcTaskGetName(NULL);
}
#endif

/*
 * As in heap_4.c, the free bytes are read without the lock, which a handler may
 * not take. Nor may it start the heap, so before that it is told 0.
 */
static struct tlsf_stats stats_now(void)
{
	if (!tlsf_heaps->pool && !is_in_handler())
		return tlsf_heap_stats(0);
	return tlsf_heap_peek();
}

static size_t least_free(struct tlsf_stats stats)
{
	return stats.capacity - stats.peak;
}

size_t xPortGetFreeHeapSize(void)
{
	return stats_now().free;
}

size_t xPortGetMinimumEverFreeHeapSize(void)
{
	return least_free(stats_now());
}

void xPortResetHeapMinimumEverFreeHeapSize(void)
{
	tlsf_heap_reset_peak(0);
}

#if tskKERNEL_VERSION_MAJOR * 100 + tskKERNEL_VERSION_MINOR >= 1003
void vPortGetHeapStats(HeapStats_t *stats)
{
	struct heap_census census;

	vTaskSuspendAll();
	census = tlsf_heap_census(0);
	*stats = (HeapStats_t){
		.xAvailableHeapSpaceInBytes = census.stats.free,
		.xSizeOfLargestFreeBlockInBytes = census.largest,
		.xSizeOfSmallestFreeBlockInBytes = census.smallest,
		.xNumberOfFreeBlocks = census.free_blocks,
		.xMinimumEverFreeBytesRemaining = least_free(census.stats),
		.xNumberOfSuccessfulAllocations = allocations,
		.xNumberOfSuccessfulFrees = frees,
	};
	(void)xTaskResumeAll();
}
#endif

/* As in heap_4.c, there is nothing to do: the heap starts at its first use. */
void vPortInitialiseBlocks(void)
{
}

/* The C library's blocks outlive the scheduler, so with its port all stay. */
void vPortHeapResetState(void)
{
	if (!&tlsf_libc_port)
		tlsf_heap_init(0);
	xPortResetHeapMinimumEverFreeHeapSize();
	allocations = 0;
	frees = 0;
}
