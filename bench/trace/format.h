/* SPDX-License-Identifier: MIT */
/* The trace file: the magic, the version, then the records. */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include <stdbool.h>

#include "../../lib/internal/trace_format.h"

#define TRACE_MAGIC "\211TLSFTR\n"
#define TRACE_MAGIC_SIZE 8
#define TRACE_NAME_MAX 31
#define TRACE_PATH_MAX 4095
#define TRACE_SHIFT_MAX 47

/* Stand in the pool field for what has no address. */
#define POOL_MALLOC 0
#define POOL_BUILT_IN 1 /* The default pool that nobody made. */

/* What a trace lacks. */
struct gaps {
	/* From a file's end record. */
	uint64_t lost_calls;
	uint64_t missed_programs;
	int wait_status;
	/* Of a capture. */
	uint64_t late_records; /* Sent before its first line. */
	uint64_t lost_records;
	uint64_t restarts;
	bool cut_short;
};

static inline bool record_is_call(enum record_kind kind)
{
	return kind >= RECORD_MALLOC && kind <= RECORD_DEFAULT_FREE;
}

/* How long the text that follows such a record may be; 0 if there is none. */
static inline size_t record_text_max(enum record_kind kind)
{
	if (kind == RECORD_MODULE)
		return TRACE_PATH_MAX;
	return kind == RECORD_PROCESS || kind == RECORD_TASK ? TRACE_NAME_MAX :
							       0;
}

#endif
