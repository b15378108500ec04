/* SPDX-License-Identifier: MIT */
/*
 * Puts together a line of statistics, without snprintf(), whose code could
 * fault inside a reserve. Each function returns the new end of the line.
 */
#ifndef PRELOAD_STATS_LINE_H
#define PRELOAD_STATS_LINE_H

#include <sys/types.h>

#include "os/base.h"

/* The name of the program, as it was at the first call of this. */
const char *line_program(void);

/* Copies what fits in @size, with a '?' for each control character. */
void line_copy_name(char *to, const char *name, size_t size);

/* "tlsf: program[pid]:" */
char *line_begin(char *line, pid_t pid);

char *line_append(char *end, const char *text);
char *line_append_number(char *end, const char *text, size_t number);

static inline void line_end(char *end)
{
	end[0] = '\n';
	end[1] = '\0';
}

#endif
