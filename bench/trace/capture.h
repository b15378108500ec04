/* SPDX-License-Identifier: MIT */
/* Reads what a firmware's recorder sent. Any bytes are safe to give it. */
#ifndef TRACE_CAPTURE_H
#define TRACE_CAPTURE_H

#include "reader.h"

/*
 * As trace_parse(), but @data is not needed afterwards, and the caller frees
 * @trace->data. TRACE_FOREIGN means that no line was whole.
 */
enum trace_error capture_parse(struct trace *trace, const void *data,
			       size_t size);

bool capture_has_line(const void *data, size_t size);

#endif
