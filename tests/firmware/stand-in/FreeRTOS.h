/* SPDX-License-Identifier: MIT */
/* Stands in for the kernel's header: just what a heap needs of it. */
#ifndef TESTS_STAND_IN_FREERTOS_H
#define TESTS_STAND_IN_FREERTOS_H

#include <stddef.h>
#include <stdint.h>
#include <tlsf/interrupts.h>

#ifndef configSUPPORT_DYNAMIC_ALLOCATION
#define configSUPPORT_DYNAMIC_ALLOCATION 1
#endif
#ifndef configAPPLICATION_ALLOCATED_HEAP
#define configAPPLICATION_ALLOCATED_HEAP 0
#endif
#ifndef configUSE_MALLOC_FAILED_HOOK
#define configUSE_MALLOC_FAILED_HOOK 0
#endif
#ifndef INCLUDE_xTaskGetSchedulerState
#define INCLUDE_xTaskGetSchedulerState 0
#endif
#define configUSE_TIMERS 0
#ifndef portUSING_MPU_WRAPPERS
#define portUSING_MPU_WRAPPERS 0
#endif
#ifndef portBYTE_ALIGNMENT
#define portBYTE_ALIGNMENT 8
#endif

/* The test defines these. */
void stand_in_assert(int holds);
void stand_in_trace(void *ptr, size_t size, int freed);

#ifdef WITHOUT_TRACE
#define configASSERT(condition)
#define traceMALLOC(ptr, size)
#define traceFREE(ptr, size)
#else
#define configASSERT(condition) stand_in_assert(condition)
#define traceMALLOC(ptr, size) stand_in_trace(ptr, size, 0)
#define traceFREE(ptr, size) stand_in_trace(ptr, size, 1)
#endif

/* For the kernel's own heap_4.c, which make bench-firmware can measure. */
#define PRIVILEGED_FUNCTION
#define PRIVILEGED_DATA
#define mtCOVERAGE_TEST_MARKER()
#define portBYTE_ALIGNMENT_MASK (portBYTE_ALIGNMENT - 1)
#define portPOINTER_SIZE_TYPE uintptr_t
#define portMAX_DELAY UINT32_MAX
#define taskENTER_CRITICAL()
#define taskEXIT_CRITICAL()

#define portSET_INTERRUPT_MASK_FROM_ISR() tlsf_interrupts_lock(NULL)
#define portCLEAR_INTERRUPT_MASK_FROM_ISR(state) \
	tlsf_interrupts_unlock(NULL, state)

typedef struct {
	uint8_t *pucStartAddress;
	size_t xSizeInBytes;
} HeapRegion_t;

/* It came with version 10.3. */
#ifndef tskKERNEL_VERSION_MINOR
typedef struct {
	size_t xAvailableHeapSpaceInBytes;
	size_t xSizeOfLargestFreeBlockInBytes;
	size_t xSizeOfSmallestFreeBlockInBytes;
	size_t xNumberOfFreeBlocks;
	size_t xMinimumEverFreeBytesRemaining;
	size_t xNumberOfSuccessfulAllocations;
	size_t xNumberOfSuccessfulFrees;
} HeapStats_t;

void vPortGetHeapStats(HeapStats_t *stats);
#endif

void *pvPortMalloc(size_t size);
void *pvPortCalloc(size_t n, size_t size);
void vPortFree(void *ptr);
void vPortDefineHeapRegions(const HeapRegion_t *regions);
void vPortInitialiseBlocks(void);
void vPortHeapResetState(void);
size_t xPortGetFreeHeapSize(void);
size_t xPortGetMinimumEverFreeHeapSize(void);
void xPortResetHeapMinimumEverFreeHeapSize(void);

#endif
