// SPDX-License-Identifier: MIT
/* The trace reader: any bytes are safe, and what it accepts can be replayed. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../../bench/trace/capture.h"
#include "../../bench/trace/pools.h"
#include "fuzz.h"

#define HEADER_SIZE (TRACE_MAGIC_SIZE + 1)
#define END_SIZE (2 + __builtin_popcount(record_fields(RECORD_END)))
#define MOST_RECORDS (1 << 14) /* What a count of two bytes holds. */

static bool has_field(const struct call *call, enum record_field field)
{
	return record_fields(call->kind) & 1u << field;
}

/* A replay frees and resizes only blocks that it has, and loses none. */
static void check_script(const struct script *script)
{
	bool *held = calloc(script->slots + 1, sizeof(*held));

	assert(held && script->peak_blocks <= script->slots);
	for (size_t i = 0; i < script->count; i++) {
		const struct call *call = &script->calls[i];

		assert(call->kind < RECORD_KINDS);
		assert(call->shift <= script->largest_shift);
		if (call->kind == RECORD_POOL)
			memset(held, 0, script->slots);
		if (call->kind < RECORD_MALLOC)
			continue;
		assert(call->slot < script->slots);
		assert(held[call->slot] == has_field(call, FIELD_OLD));
		held[call->slot] = has_field(call, FIELD_NEW);
		assert(!call->size == !held[call->slot]);
		assert(call->size <= 1 || call->size <= script->peak_bytes);
	}
	assert(script->largest_shift <= TRACE_SHIFT_MAX);
	free(held);
}

static void check_process(const struct trace *trace,
			  const struct process *process)
{
	struct pools pools;

	assert(memchr(process->name, '\0', sizeof(process->name)));
	for (const char *c = process->name; *c; c++)
		assert(!iscntrl((unsigned char)*c));
	if (trace_pools(trace, process, &pools) == TRACE_OK) {
		for (size_t i = 0; i < pools.count; i++) {
			const struct pool *pool = &pools.pool[i];

			assert(pool->inherited <= pool->script.count);
			check_script(&pool->script);
		}
	}
	pools_release(&pools);
}

static bool check_file(const uint8_t *data, size_t size)
{
	struct trace trace;
	bool accepted = trace_parse(&trace, data, size) == TRACE_OK;

	for (size_t i = 0; accepted && i < trace.process_count; i++)
		check_process(&trace, &trace.processes[i]);
	trace_release(&trace);
	if (accepted) {
		enum trace_error cut = trace_parse(&trace, data, size - 1);

		assert(cut == TRACE_TRUNCATED);
		trace_release(&trace);
	}
	return accepted;
}

/*
 * Few mutations leave the end record's count right. So this keeps the records
 * that parse, and ends them properly.
 */
static void check_mended(uint8_t *file, size_t size)
{
	struct trace trace;
	size_t records;

	trace_parse(&trace, file, size);
	size = trace.offset;
	/* The last process may be the record that did not parse. */
	records = trace.process_count ? trace.process_count - 1 : 0;
	for (size_t i = 0; i < trace.process_count; i++)
		records += trace.processes[i].records;
	trace_release(&trace);

	/* The reader does not say how many switches there were. */
	for (; records < MOST_RECORDS; records++) {
		uint8_t end[2 + FIELDS] = { RECORD_END, records | 0x80,
					    records >> 7 };

		assert(records < size); /* Or no count will mend it. */
		memcpy(file + size, end, END_SIZE);
		if (check_file(file, size + END_SIZE))
			break;
	}
}

/* Few mutations leave a checksum right, so this makes lines of the input. */
static size_t make_lines(char *text, const uint8_t *data, size_t size)
{
	size_t length = 0;

	for (size_t at = 0, count; at < size; at += count + 1) {
		unsigned char bytes[LINE_BYTES_MAX];

		count = MIN(data[at] % 24u, size - at - 1);
		bytes[0] = TRACE_VERSION << LINE_VERSION_SHIFT;
		memcpy(bytes + 1, data + at + 1, count);
		length += line_encode(text + length, bytes, count + 1);
	}
	return length;
}

static void check_capture(const void *text, size_t size)
{
	struct trace trace;
	enum trace_error error = capture_parse(&trace, text, size);

	assert(error != TRACE_DAMAGED && error != TRACE_TRUNCATED);
	for (size_t i = 0; !error && i < trace.process_count; i++)
		check_process(&trace, &trace.processes[i]);
	trace_release(&trace);
	free((void *)trace.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t *file = malloc(HEADER_SIZE + size + END_SIZE);
	char *text = malloc(8 * size + 1);

	assert(file && text);
	check_capture(data, size);
	check_capture(text, make_lines(text, data, size));
	free(text);
	check_file(data, size);
	memcpy(file, TRACE_MAGIC, sizeof(TRACE_MAGIC));
	file[TRACE_MAGIC_SIZE] = 1 + size % TRACE_VERSION;
	memcpy(file + HEADER_SIZE, data, size);
	check_file(file, HEADER_SIZE + size);
	check_mended(file, HEADER_SIZE + size);
	free(file);
	return 0;
}
