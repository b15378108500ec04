/* SPDX-License-Identifier: MIT */
/* Puts a trace's bytes on a stream. */
#ifndef TRACE_ENCODER_H
#define TRACE_ENCODER_H

#include <stdio.h>

#include "cursor.h"

struct encoder {
	FILE *file;
	uint64_t records;
	int error; /* The first errno value from a write. */
};

void encoder_start(struct encoder *encoder, FILE *file);

/* @text counts only for the kinds of record that have one. */
void encoder_put(struct encoder *encoder, const struct trace_record *record,
		 struct text text);

/* Adds the end record and closes the stream. Returns 0 or an errno value. */
int encoder_finish(struct encoder *encoder, const struct gaps *gaps);

#endif
