/* SPDX-License-Identifier: MIT */
/*
 * Where notices and statistics go. These may be called from inside malloc: they
 * allocate nothing, keep errno, and are not cancellation points.
 */
#ifndef PRELOAD_OUTPUT_H
#define PRELOAD_OUTPUT_H

#include <limits.h>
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
 * Whether that file is a pipe or a terminal, whose lines cannot be rewritten.
 */
bool output_is_stream(void);

/* One line of that file, which starts as zeros. */
struct output_line {
	char *mapped; /* The line, in a shared mapping of the file, or NULL. */
	pid_t pid;    /* Whose line is at offset: a child adds its own. */
	off_t offset;
	pid_t writer; /* A process, so that one lost in a fork does not count.
		       */
	bool wanted;
	char path[PATH_MAX + 16]; /* Here, to spare small stacks. */
};

typedef void line_format(char text[LINE_WIDTH], pid_t pid, void *context);

/*
 * Adds the text that @format makes for this process, or rewrites it. Returns 0
 * or an errno value. After a call with @map, further ones make no system call.
 */
int output_to_file(struct output_line *line, line_format *format, void *context,
		   bool map);

static inline bool output_is_mapped(const struct output_line *line)
{
	return peek(line->mapped);
}

/* For a thread that ends, or a forked child, which has a line of its own. */
void output_unmap(struct output_line *line);

#endif
