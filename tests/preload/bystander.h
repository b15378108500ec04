/* SPDX-License-Identifier: MIT */
/* A thread that works only while the main one is stopped in a handler. */
#ifndef TESTS_PRELOAD_BYSTANDER_H
#define TESTS_PRELOAD_BYSTANDER_H

void bystander_start(void);

/* Has the thread call @work, and waits for that. Uses read() and write(). */
void bystander_do(void (*work)(void));

#endif
