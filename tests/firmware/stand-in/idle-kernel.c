// SPDX-License-Identifier: MIT
/* A kernel whose lock only returns, so that counts show the heap's own work. */
#include "FreeRTOS.h"
#include "task.h"

long xTaskGetSchedulerState(void)
{
	return taskSCHEDULER_RUNNING;
}

void vTaskSuspendAll(void)
{
}

long xTaskResumeAll(void)
{
	return 0;
}
