/* SPDX-License-Identifier: MIT */
/* Stands in for FreeRTOS's header. The test defines these. */
#ifndef TESTS_STAND_IN_TASK_H
#define TESTS_STAND_IN_TASK_H

void vTaskSuspendAll(void);
long xTaskResumeAll(void);

#endif
