/* SPDX-License-Identifier: MIT */
/* Writes a trace file, which takes the place of an old one only when whole. */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include <stdbool.h>
#include <stdio.h>

#include "ring.h"

struct writer {
	FILE *file;
	char *path;
	char *draft; /* NULL when writing straight to a pipe or a device. */
	int error;   /* The first errno value from a write. */
	uint64_t records;
	uint64_t calls;
	uint32_t process;
	uint32_t processes;
};

/* Returns 0, or -1 with errno set; writer_finish() does too. */
int writer_open(struct writer *writer, const char *path);
void writer_add(struct writer *writer, const struct ring_entry *entry);
int writer_finish(struct writer *writer, const struct gaps *gaps);
void writer_discard(struct writer *writer);

#endif
