/* SPDX-License-Identifier: MIT */
/*
 * Where notices and statistics go. These may be called from inside malloc: they
 * allocate nothing, keep errno, and are not cancellation points.
 */
#ifndef PRELOAD_OUTPUT_H
#define PRELOAD_OUTPUT_H

#include "base.h"

/* Lines in a file are padded to this, so they can be rewritten in place. */
#define LINE_WIDTH 160

/*
 * Notes what standard error is. With @until_exit, also keeps a copy of it, as
 * many programs close it on their way out.
 */
void output_start(bool until_exit);

/* Writes to the standard error that the program started with, or nowhere. */
void output_to_stderr(const char *line);

/* Before stopping the program: puts that back, or closes what is there. */
void output_restore_stderr(void);

/* "%p" in @name is the process id. False if the name is too long. */
bool output_set_file(const char *name);

/* Adds a line for this process, or rewrites it. Returns 0 or an errno value. */
int output_to_file(const char *line);

#endif
