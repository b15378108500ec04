// SPDX-License-Identifier: MIT
/* Checks the syntax of a trace, and notes where each process's records lie. */
#include "reader.h"

#include "array.h"

struct cursor {
	const unsigned char *data;
	size_t offset;
	size_t end;
	enum trace_error error; /* The first one met. */
};

static void fail(struct cursor *cursor, enum trace_error error)
{
	if (!cursor->error)
		cursor->error = error;
}

static inline unsigned char get_byte(struct cursor *cursor)
{
	if (cursor->offset < cursor->end)
		return cursor->data[cursor->offset++];
	fail(cursor, TRACE_TRUNCATED);
	return 0;
}

static inline uint64_t get_number(struct cursor *cursor)
{
	uint64_t number = 0;
	unsigned char byte;

	for (unsigned int shift = 0; shift < 63; shift += 7) {
		byte = get_byte(cursor);
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	byte = get_byte(cursor);
	if (byte > 1)
		fail(cursor, TRACE_DAMAGED);
	return number | (uint64_t)byte << 63;
}

static inline void get_record(struct cursor *cursor, struct record *record)
{
	uint64_t kind = get_number(cursor);
	unsigned int fields = 0;

	if (kind < RECORD_KINDS)
		fields = record_fields(kind);
	else
		fail(cursor, TRACE_DAMAGED);
	record->kind = kind;
	for (int i = 0; i < FIELDS; i++)
		record->field[i] = fields & 1u << i ? get_number(cursor) : 0;
}

void trace_decode(const struct trace *trace, size_t *offset, size_t end,
		  struct record *record)
{
	struct cursor cursor = { trace->data, *offset, end, TRACE_OK };

	get_record(&cursor, record);
	*offset = cursor.offset;
}

static void get_header(struct cursor *cursor, struct trace *trace)
{
	for (size_t i = 0; i < TRACE_MAGIC_SIZE; i++)
		if (get_byte(cursor) != (unsigned char)TRACE_MAGIC[i])
			fail(cursor, TRACE_FOREIGN);
	trace->version = get_number(cursor);
	if (trace->version != TRACE_VERSION)
		fail(cursor, trace->version ? TRACE_NEWER : TRACE_DAMAGED);
}

static void get_name(struct cursor *cursor, char *name)
{
	uint64_t length = get_number(cursor);

	if (length > TRACE_NAME_MAX) {
		fail(cursor, TRACE_DAMAGED);
		return;
	}
	for (size_t i = 0; i < length; i++) {
		unsigned char byte = get_byte(cursor);

		name[i] = byte < ' ' || byte == 0x7f ? '?' : byte;
	}
}

static bool is_process(const struct trace *trace, uint64_t number)
{
	return number >= 1 && number <= trace->process_count;
}

static void add_process(struct cursor *cursor, struct trace *trace,
			const struct record *record)
{
	uint64_t parent = record->field[PROCESS_PARENT];
	struct process process = {
		.pid = record->field[PROCESS_PID],
		.parent = parent,
		.inherited = record->field[PROCESS_INHERITED],
	};
	struct process *processes;

	get_name(cursor, process.name);
	if (parent &&
	    (!is_process(trace, parent) ||
	     process.inherited > trace->processes[parent - 1].records))
		fail(cursor, TRACE_DAMAGED);
	processes = array_extend(trace->processes, trace->process_count,
				 sizeof(*processes));
	if (!processes) {
		fail(cursor, TRACE_NO_MEMORY);
		return;
	}
	processes[trace->process_count++] = process;
	trace->processes = processes;
}

/* Gives @process the bytes from @start up to the cursor. */
static void add_record(struct cursor *cursor, struct process *process,
		       size_t start)
{
	struct span *spans = process->spans;

	process->records++;
	if (spans && spans[process->span_count - 1].end == start) {
		spans[process->span_count - 1].end = cursor->offset;
		return;
	}
	spans = array_extend(spans, process->span_count, sizeof(*spans));
	if (!spans) {
		fail(cursor, TRACE_NO_MEMORY);
		return;
	}
	spans[process->span_count++] = (struct span){ start, cursor->offset };
	process->spans = spans;
}

static bool is_possible(const struct record *record)
{
	unsigned int fields = record_fields(record->kind);
	bool has_old = fields & 1u << FIELD_OLD;
	bool has_new = fields & 1u << FIELD_NEW;
	bool has_size = fields & 1u << FIELD_SIZE;

	if (has_old && !record->field[FIELD_OLD])
		return false;
	if (has_new && !record->field[FIELD_NEW])
		return false;
	/* A resize to nothing is written as a free. */
	if (has_old && has_size && !record->field[FIELD_SIZE])
		return false;
	return record->field[FIELD_SHIFT] <= TRACE_SHIFT_MAX;
}

static void finish(struct cursor *cursor, struct trace *trace,
		   const struct record *end, uint64_t records)
{
	if (end->field[END_RECORDS] != records ||
	    end->field[END_STATUS] > UINT16_MAX ||
	    cursor->offset != cursor->end)
		fail(cursor, TRACE_DAMAGED);
	trace->gaps.lost_calls = end->field[END_LOST];
	trace->gaps.missed_programs = end->field[END_MISSED];
	trace->gaps.wait_status = end->field[END_STATUS] & UINT16_MAX;
}

enum trace_error trace_parse(struct trace *trace, const void *data, size_t size)
{
	struct cursor cursor = { data, 0, size, TRACE_OK };
	uint64_t current = 0;
	struct record record;

	*trace = (struct trace){ .data = data };
	get_header(&cursor, trace);
	for (uint64_t records = 0; !cursor.error; records++) {
		trace->offset = cursor.offset;
		get_record(&cursor, &record);
		if (cursor.error)
			break;
		if (record.kind == RECORD_END) {
			finish(&cursor, trace, &record, records);
			break;
		}
		if (record.kind == RECORD_PROCESS) {
			add_process(&cursor, trace, &record);
			current = trace->process_count;
		} else if (record.kind == RECORD_SWITCH) {
			current = record.field[SWITCH_PROCESS];
		} else if (is_process(trace, current) && is_possible(&record)) {
			add_record(&cursor, &trace->processes[current - 1],
				   trace->offset);
		} else {
			fail(&cursor, TRACE_DAMAGED);
		}
	}
	return cursor.error;
}

void trace_release(struct trace *trace)
{
	for (size_t i = 0; i < trace->process_count; i++)
		free(trace->processes[i].spans);
	free(trace->processes);
	trace->processes = NULL;
	trace->process_count = 0;
}
