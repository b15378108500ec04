/* SPDX-License-Identifier: MIT */
/* Writes a trace file, which takes the place of an old one only when whole. */
#ifndef TRACE_WRITER_H
#define TRACE_WRITER_H

#include "encoder.h"
#include "ring.h"

struct writer {
	struct encoder encoder;
	char *path;
	char *draft; /* NULL when writing straight to a pipe or a device. */
	uint64_t calls;
	uint64_t unseen_pools;
	uint32_t process;
	uint32_t processes;
	char text[TRACE_PATH_MAX + 1]; /* For the next record. */
};

/* Returns 0, or -1 with errno set; writer_finish() does too. */
int writer_open(struct writer *writer, const char *path);
void writer_add(struct writer *writer, const struct ring_entry *entry);
int writer_finish(struct writer *writer, const struct gaps *gaps);
void writer_discard(struct writer *writer);

#endif
