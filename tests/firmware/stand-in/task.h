/* SPDX-License-Identifier: MIT */
/* Stands in for FreeRTOS's header. The test defines these. */
#ifndef TESTS_STAND_IN_TASK_H
#define TESTS_STAND_IN_TASK_H

#define tskKERNEL_VERSION_MAJOR 10
#ifndef tskKERNEL_VERSION_MINOR
#define tskKERNEL_VERSION_MINOR 3
#endif

#define taskENTER_CRITICAL_FROM_ISR() stand_in_lock_cores()
#define taskEXIT_CRITICAL_FROM_ISR(state) stand_in_unlock_cores(state)

#define taskSCHEDULER_NOT_STARTED 1
#define taskSCHEDULER_RUNNING 2

long xTaskGetSchedulerState(void);
char *pcTaskGetName(void *task);
void vTaskSuspendAll(void);
long xTaskResumeAll(void);
unsigned long stand_in_lock_cores(void);
void stand_in_unlock_cores(unsigned long state);

#endif
