/* SPDX-License-Identifier: MIT */
/* Reading the settings, and starting the modes that they ask for. */
#ifndef PRELOAD_MODES_H
#define PRELOAD_MODES_H

/*
 * Does the work of our constructor now, if that has not run and the environment
 * can be read. Not from within malloc, where libc may hold a lock that it
 * takes.
 */
void modes_start_early(void);

#endif
