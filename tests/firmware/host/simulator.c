// SPDX-License-Identifier: MIT
/* The FreeRTOS port on Linux, where the heaps' lock is not the scheduler. */
#include <pthread.h>
#include <tlsf/heap.h>

#include "../../support/tap.h"
#include "FreeRTOS.h"
#include "task.h"

static int depth, unused_in_trace;

void vTaskSuspendAll(void)
{
	depth++;
}

long xTaskResumeAll(void)
{
	depth--;
	return 0;
}

void stand_in_assert(int holds)
{
	require(holds);
}

void stand_in_trace(void *ptr, size_t size, int freed)
{
	(void)ptr;
	(void)size;
	(void)freed;
	require(depth == 1);
	unused_in_trace = space_unused();
}

static void *task(void *unused)
{
	void *block = pvPortMalloc(100);

	require(block && !depth && unused_in_trace == space_unused());
	vPortFree(block);
	require(!depth && unused_in_trace < space_unused());
	require(!pvPortMalloc(SIZE_MAX) && !depth);
	return unused;
}

static void test_task(void)
{
	pthread_t thread;

	require(!pthread_create(&thread, NULL, task, NULL));
	require(!pthread_join(thread, NULL));
}

int main(void)
{
	tap_run("calls resume the scheduler; traces may use the heap",
		test_task);
	return tap_done();
}
