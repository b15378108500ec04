/* SPDX-License-Identifier: MIT */
/*
 * Reads a trace from memory. Any bytes are safe to give it: it neither prints
 * nor exits, and what it accepts is safe to replay.
 *
 * trace_parse() checks the whole file and finds its processes.
 * trace_pools() then turns one process's records into a script for each pool.
 * The two need reader.c, pools.c and addresses.c, and nothing else.
 */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include <stdbool.h>
#include <stddef.h>

#include "script.h"

enum trace_error {
	TRACE_OK,
	TRACE_FOREIGN,
	TRACE_NEWER,
	TRACE_TRUNCATED,
	TRACE_DAMAGED,
	TRACE_NO_MEMORY
};

/* Consecutive records of one process, as offsets into the file. */
struct span {
	size_t start;
	size_t end;
};

struct process {
	char name[TRACE_NAME_MAX + 1]; /* Free of control characters. */
	uint64_t pid;
	size_t parent; /* Number of the process it was forked from, or 0. */
	uint64_t inherited; /* How many of the parent's records came before. */
	uint64_t records;
	struct span *spans;
	size_t span_count;
};

struct trace {
	const unsigned char *data; /* Still the caller's, and still needed. */
	uint64_t version;
	size_t offset;		   /* Of the record at which parsing stopped. */
	struct process *processes; /* Process 1 comes first. */
	size_t process_count;
	struct gaps gaps;
};

/* What is live in a pool at the record being read. Only for pools.c. */
struct ledger {
	uint64_t bytes;
	uint32_t blocks;
	uint32_t *spare_slots;
	uint32_t spares;
};

struct pool {
	uint64_t address; /* Or POOL_MALLOC, or POOL_BUILT_IN. */
	uint64_t made_with;
	uint64_t times_made;
	uint64_t refused; /* Requests that failed while recording. */
	uint64_t largest_refused;
	uint64_t strays;  /* Frees and resizes of blocks never seen. */
	size_t inherited; /* Calls of the script made before the fork. */
	bool used;	  /* By this process, and not only by its parent. */
	struct script script;
	struct ledger ledger;
};

struct pools {
	struct pool *pool;
	size_t count;
};

/* Call trace_release() afterwards, whatever the result. */
enum trace_error trace_parse(struct trace *trace, const void *data,
			     size_t size);
void trace_release(struct trace *trace);

/* Call pools_release() afterwards, whatever the result. */
enum trace_error trace_pools(const struct trace *trace,
			     const struct process *process,
			     struct pools *pools);
void pools_release(struct pools *pools);

/* Decodes the record at *@offset, which must lie in a span, and moves on. */
void trace_decode(const struct trace *trace, size_t *offset, size_t end,
		  struct record *record);

#endif
