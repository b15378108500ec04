/* SPDX-License-Identifier: MIT */
/* The calls on one pool, with numbered slots in place of addresses. */
#ifndef TRACE_SCRIPT_H
#define TRACE_SCRIPT_H

#include <stddef.h>

#include "format.h"

struct call {
	uint64_t size;
	uint32_t slot; /* Where the block is kept, before and after. */
	uint8_t kind;  /* An enum record_kind; RECORD_POOL empties the pool. */
	uint8_t shift;
};

struct script {
	struct call *calls;
	size_t count;
	size_t untimed;	     /* Leading calls that only set the scene. */
	uint64_t control;    /* The size of a pool that was made empty, or 0. */
	uint64_t peak_bytes; /* The most bytes requested and not yet freed. */
	uint32_t peak_blocks; /* The blocks that held them. */
	uint32_t slots;
	uint8_t largest_shift;
};

#endif
