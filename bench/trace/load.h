/* SPDX-License-Identifier: MIT */
/* The reader for programs: it takes a path, and exits with a message. */
#ifndef TRACE_LOAD_H
#define TRACE_LOAD_H

#include "reader.h"

void load_trace(struct trace *trace, const char *path);
void unload_trace(struct trace *trace);
void load_pools(const struct trace *trace, const struct process *process,
		struct pools *pools);

/* Warns if the recording lost anything, or if its command did not succeed. */
void warn_of_gaps(const struct gaps *gaps);

#endif
