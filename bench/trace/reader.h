/* SPDX-License-Identifier: MIT */
/*
 * Reads a trace from memory. Any bytes are safe to give it: it neither prints
 * nor exits, and what it accepts is safe to replay.
 *
 * trace_parse() checks the whole file and finds its processes. pools.h then
 * turns one process's records into a script for each pool.
 */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include "addresses.h"
#include "cursor.h"

/* Consecutive records of one process, as offsets into the file. */
struct span {
	size_t start;
	size_t end;
	size_t process;
};

struct process {
	char name[TRACE_NAME_MAX + 1]; /* Free of control characters. */
	uint64_t pid;
	size_t parent; /* Number of the process it was forked from, or 0. */
	uint64_t inherited; /* How many of the parent's records came before. */
	uint64_t records;
	struct span *spans;
	size_t span_count;
	bool shares_a_pool; /* It made one in shared memory. */
};

/* What a build of the library is for. */
struct target {
	unsigned int bits;
	unsigned int align; /* Of its blocks. */
};

struct trace {
	const unsigned char *data; /* Still the caller's, and still needed. */
	uint64_t version;
	size_t offset;		   /* Of the record at which parsing stopped. */
	struct process *processes; /* Process 1 comes first. */
	size_t process_count;
	struct addresses makers; /* Of pools, for trace_sharing(). */
	struct gaps gaps;
	struct target target; /* All zero unless it is a capture. */
};

static inline bool trace_is_capture(const struct trace *trace)
{
	return trace->target.bits;
}

static inline struct target this_machine(void)
{
	return (struct target){ 8 * sizeof(void *), _Alignof(max_align_t) };
}

/* What it was recorded on, as far as we know. */
static inline struct target trace_source(const struct trace *trace)
{
	return trace_is_capture(trace) ? trace->target : this_machine();
}

/* Call trace_release() afterwards, whatever the result. */
enum trace_error trace_parse(struct trace *trace, const void *data,
			     size_t size);
void trace_release(struct trace *trace);

struct sharing {
	bool is_shared;
	size_t maker; /* A process; 0 if several made a pool at that address. */
};

/* Whether the pool at @address lies in memory that processes share. */
struct sharing trace_sharing(const struct trace *trace, uint64_t address);

/* Copies the text of a process or a task, with '?' for control characters. */
void name_copy(char name[TRACE_NAME_MAX + 1], struct text text);

#endif
