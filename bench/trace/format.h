/* SPDX-License-Identifier: MIT */
/*
 * The trace file, as tlsf-trace(1) specifies it: the magic, the version, then
 * records. A record is its kind and the fields that record_fields() lists for
 * that kind, each an unsigned LEB128 number.
 *
 * Users keep traces. Any change that an older reader would misread, a new
 * kind included, needs a new version, and version 1 must stay readable.
 */
#ifndef TRACE_FORMAT_H
#define TRACE_FORMAT_H

#include <stdint.h>

#define TRACE_MAGIC "\211TLSFTR\n"
#define TRACE_MAGIC_SIZE 8
#define TRACE_VERSION 1
#define TRACE_NAME_MAX 31
#define TRACE_SHIFT_MAX 47

/* Stand in the pool field for what has no address. */
#define POOL_MALLOC 0
#define POOL_BUILT_IN 1 /* The default pool that nobody made. */

enum record_kind {
	RECORD_END,
	RECORD_PROCESS,
	RECORD_SWITCH,
	RECORD_POOL,
	RECORD_HOOK,
	RECORD_REFUSED,
	RECORD_RENAME,
	RECORD_RECLAIM,
	RECORD_MALLOC,
	RECORD_CALLOC,
	RECORD_MEMALIGN,
	RECORD_REALLOC,
	RECORD_REALLOC_ALIGNED,
	RECORD_FREE,
	RECORD_FREE_DEFERRED,
	RECORD_DEFAULT_MALLOC,
	RECORD_DEFAULT_CALLOC,
	RECORD_DEFAULT_REALLOC,
	RECORD_DEFAULT_FREE,
	RECORD_KINDS
};

/* In file order. Three kinds of record give the first fields other names. */
enum record_field {
	FIELD_POOL,
	FIELD_OLD, /* The block that the call was given. */
	FIELD_NEW, /* The block that it returned. */
	FIELD_SIZE,
	FIELD_SHIFT, /* The alignment's logarithm. */
	FIELDS,

	END_RECORDS = 0,
	END_LOST,
	END_STATUS,
	END_MISSED,

	PROCESS_PID = 0,
	PROCESS_PARENT,
	PROCESS_INHERITED,

	SWITCH_PROCESS = 0
};

struct record {
	uint64_t field[FIELDS];
	uint32_t kind;
};

/* What a trace lacks, from its end record. */
struct gaps {
	uint64_t lost_calls;
	uint64_t missed_programs;
	int wait_status;
};

/* A bit for each field that a record of this kind has in the file. */
static inline unsigned int record_fields(enum record_kind kind)
{
	enum {
		POOL = 1 << FIELD_POOL,
		OLD = 1 << FIELD_OLD,
		NEW = 1 << FIELD_NEW,
		SIZE = 1 << FIELD_SIZE,
		SHIFT = 1 << FIELD_SHIFT,
		FIRST_THREE = POOL | OLD | NEW
	};
	static const unsigned char fields[RECORD_KINDS] = {
		[RECORD_END] = FIRST_THREE | 1 << END_MISSED,
		[RECORD_PROCESS] = FIRST_THREE,
		[RECORD_SWITCH] = 1 << SWITCH_PROCESS,
		[RECORD_POOL] = POOL | SIZE,
		[RECORD_HOOK] = POOL,
		[RECORD_REFUSED] = POOL | SIZE,
		[RECORD_RENAME] = POOL | OLD | NEW,
		[RECORD_RECLAIM] = POOL | SIZE,
		[RECORD_MALLOC] = POOL | NEW | SIZE,
		[RECORD_CALLOC] = POOL | NEW | SIZE,
		[RECORD_MEMALIGN] = POOL | NEW | SIZE | SHIFT,
		[RECORD_REALLOC] = POOL | OLD | NEW | SIZE,
		[RECORD_REALLOC_ALIGNED] = POOL | OLD | NEW | SIZE | SHIFT,
		[RECORD_FREE] = POOL | OLD,
		[RECORD_FREE_DEFERRED] = POOL | OLD,
		[RECORD_DEFAULT_MALLOC] = POOL | NEW | SIZE,
		[RECORD_DEFAULT_CALLOC] = POOL | NEW | SIZE,
		[RECORD_DEFAULT_REALLOC] = POOL | OLD | NEW | SIZE,
		[RECORD_DEFAULT_FREE] = POOL | OLD,
	};

	return fields[kind];
}

#endif
