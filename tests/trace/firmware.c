// SPDX-License-Identifier: MIT
/*
 * An image whose tasks use heap 0 through every port. With TLSF_TRACE it prints
 * its capture. It exits with 1 if the heap of HEAP_SIZE bytes is too small.
 */
#include <semihost.h>
#include <stdio.h>
#include <stdlib.h>
#include <tlsf.h>
#include <tlsf/heap.h>
#include <tlsf/mini.h>
#include <tlsf/trace.h>

#include "../support/random.h"
#include "FreeRTOS.h"
#include "task.h"

#define SLOTS 60

static _Alignas(64) char memory[HEAP_SIZE + MISALIGNMENT];
static _Alignas(64) char spare[2][4096];
static char *task;
static void *volatile kept;

const struct tlsf_heap_entry tlsf_heap_table[] = {
	{ memory + MISALIGNMENT, HEAP_SIZE, 0 },
	{ 0 },
};

void tlsf_trace_write(const char *line, size_t length)
{
	if (line[length - 1] != '\n' || line[length])
		abort();
	sys_semihost_write0(line);
}

char *pcTaskGetName(void *which)
{
	(void)which;
	return task;
}

long xTaskGetSchedulerState(void)
{
	return task ? taskSCHEDULER_RUNNING : taskSCHEDULER_NOT_STARTED;
}

void vTaskSuspendAll(void)
{
}

long xTaskResumeAll(void)
{
	return 0;
}

/* Like most, it does not return. */
void vApplicationMallocFailedHook(void);
void vApplicationMallocFailedHook(void)
{
	exit(EXIT_FAILURE);
}

static void *renew(void *block, uint32_t slot, size_t size)
{
	task = (char *)(slot % 2 ? "sensor" : "net \"rx\"");
	if (slot % 4 == 0)
		return realloc(block, size);
	if (slot % 4 == 1) {
		vPortFree(block);
		return pvPortMalloc(size);
	}
	free(block);
	return slot % 4 == 2 ? calloc(1, size) : aligned_alloc(32, size);
}

static void churn(void)
{
	void *blocks[SLOTS] = { 0 };
	size_t least = SIZE_MAX, largest;
	uint64_t seed = 1;

	for (int i = 0; i < 1000; i++) {
		uint32_t slot = random_below(&seed, SLOTS);

		blocks[slot] =
			renew(blocks[slot], slot, random_size(&seed, 3, 11));
		if (!blocks[slot])
			exit(EXIT_FAILURE);
		if (i % 100 == 1)
			kept = pvPortCalloc(3, 8); /* leak */
		largest = tlsf_pool_largest(memory + MISALIGNMENT);
		least = largest < least ? largest : least;
	}
	printf("least largest: %zu\n", least);
	for (int i = 0; i < SLOTS; i++)
		free(blocks[i]);
}

static void *borrow(size_t *size, void *context)
{
	(void)context;
	return uMalloc(*size);
}

/* One pool refuses since a block splits it, and then grows out of another. */
static void other_pools(void)
{
	void *pool = spare[0], *first, *last;

	task = (char *)"audio";
	HeapInit((uint8_t *)spare[1], sizeof(spare[1]));
	init_memory_pool(sizeof(spare[0]), pool);
	first = malloc_ex(1500, pool);
	kept = tlsf_malloc(40); /* splitter */
	last = calloc_ex(1, 1500, pool);
	free_ex(first, pool);
	free_ex(last, pool);
	kept = malloc_ex(3000, pool); /* refused */
	tlsf_pool_set_grow(pool, borrow, NULL);
	free_ex(malloc_ex(3000, pool), pool);
}

int main(void)
{
	kept = malloc(100);
	other_pools();
	churn();
	return EXIT_SUCCESS;
}
