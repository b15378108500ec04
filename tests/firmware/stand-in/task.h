/* SPDX-License-Identifier: MIT */
/* Stands in for FreeRTOS's header. The test defines these. */
#ifndef TESTS_STAND_IN_TASK_H
#define TESTS_STAND_IN_TASK_H

#define taskSCHEDULER_NOT_STARTED 1
#define taskSCHEDULER_RUNNING 2

long xTaskGetSchedulerState(void);
void vTaskSuspendAll(void);
long xTaskResumeAll(void);

#endif
