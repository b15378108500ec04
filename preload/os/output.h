/* SPDX-License-Identifier: MIT */
/*
 * Where notices and statistics go. These may be called from inside malloc: they
 * allocate nothing, keep errno, and are not cancellation points.
 */
#ifndef PRELOAD_OUTPUT_H
#define PRELOAD_OUTPUT_H

#include <sys/types.h>

#include "base.h"

/* Lines in a file are padded to this, so they can be rewritten in place. */
#define LINE_WIDTH 192

/*
 * Notes what standard error is. With @until_exit, also keeps a copy of it, as
 * many programs close it on their way out.
 */
void output_start(bool until_exit);

/* Writes to the standard error that the program started with, or nowhere. */
void output_to_stderr(const char *line);

/* The same, in the form of tlsf_report(), for a program that goes on. */
COLD __attribute__((format(printf, 1, 2))) void
output_notice(const char *format, ...);

/* Before stopping the program: puts that back, or closes what is there. */
void output_restore_stderr(void);

/* Whether @name is the regular file that standard output or error goes to. */
bool output_is_standard(const char *name);

/* "%p" in @name is the process id. False if the name is too long. */
bool output_set_file(const char *name);

/*
 * Adds the line that @format makes for this process, or rewrites it. Returns 0
 * or an errno value. After a call with @map, further ones make no system call.
 */
int output_to_file(void (*format)(char line[LINE_WIDTH], pid_t pid), bool map);

bool output_is_mapped(void);

/* In a forked child, which must leave its parent's line alone. */
void output_unmap(void);

#endif
