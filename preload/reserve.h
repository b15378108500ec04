/* SPDX-License-Identifier: MIT */
/* Real-time mode: memory that is mapped, faulted in and locked at the start. */
#ifndef PRELOAD_RESERVE_H
#define PRELOAD_RESERVE_H

/* Stops the program if the reserve cannot be had. */
void reserve_start(void);

#endif
