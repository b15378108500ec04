// SPDX-License-Identifier: MIT
/* Checks the syntax of a trace, and notes where each process's records lie. */
#include "reader.h"

#include "array.h"

static void get_header(struct cursor *cursor, struct trace *trace)
{
	for (size_t i = 0; i < TRACE_MAGIC_SIZE; i++)
		if (get_byte(cursor) != (unsigned char)TRACE_MAGIC[i])
			cursor_fail(cursor, TRACE_FOREIGN);
	trace->version = cursor->version = get_number(cursor);
	if (!trace->version || trace->version > TRACE_VERSION)
		cursor_fail(cursor,
			    trace->version ? TRACE_NEWER : TRACE_DAMAGED);
}

void name_copy(char name[TRACE_NAME_MAX + 1], struct text text)
{
	for (size_t i = 0; i < text.length; i++) {
		unsigned char byte = text.bytes[i];

		name[i] = byte < ' ' || byte == 0x7f ? '?' : byte;
	}
	name[text.length] = '\0';
}

static bool is_process(const struct trace *trace, uint64_t number)
{
	return number >= 1 && number <= trace->process_count;
}

static void add_process(struct cursor *cursor, struct trace *trace,
			const struct trace_record *record, struct text name)
{
	uint64_t parent = record->field[PROCESS_PARENT];
	struct process process = {
		.pid = record->field[PROCESS_PID],
		.parent = parent,
		.inherited = record->field[PROCESS_INHERITED],
	};
	struct process *processes;

	name_copy(process.name, name);
	if (parent &&
	    (!is_process(trace, parent) ||
	     process.inherited > trace->processes[parent - 1].records))
		cursor_fail(cursor, TRACE_DAMAGED);
	processes = array_extend(trace->processes, trace->process_count,
				 sizeof(*processes));
	if (!processes) {
		cursor_fail(cursor, TRACE_NO_MEMORY);
		return;
	}
	processes[trace->process_count++] = process;
	trace->processes = processes;
}

/* Gives a process the record that ends at the cursor. */
static void add_record(struct cursor *cursor, struct trace *trace,
		       size_t number)
{
	struct process *process = &trace->processes[number - 1];
	size_t start = trace->offset;
	struct span *spans = process->spans;

	process->records++;
	if (spans && spans[process->span_count - 1].end == start) {
		spans[process->span_count - 1].end = cursor->offset;
		return;
	}
	spans = array_extend(spans, process->span_count, sizeof(*spans));
	if (!spans) {
		cursor_fail(cursor, TRACE_NO_MEMORY);
		return;
	}
	spans[process->span_count++] =
		(struct span){ start, cursor->offset, number };
	process->spans = spans;
}

/* An entry's pool is the first maker, and its slot has these flags. */
#define MADE_SHARED 1
#define MADE_BY_SEVERAL 2

static void note_maker(struct cursor *cursor, struct trace *trace,
		       const struct trace_record *record, uint32_t process)
{
	struct resident maker = { record->field[FIELD_POOL], .pool = process };
	struct resident *known = addresses_find(&trace->makers, maker.address);

	if (!known && record->kind == RECORD_POOL &&
	    !addresses_put(&trace->makers, &maker))
		cursor_fail(cursor, TRACE_NO_MEMORY);
	if (known && known->pool != process)
		known->slot |= MADE_BY_SEVERAL;
	if (known && record->kind == RECORD_TRAITS) {
		known->slot |= MADE_SHARED;
		trace->processes[process - 1].shares_a_pool = true;
	}
}

static bool tells_of_maker(const struct trace_record *record)
{
	return record->kind == RECORD_POOL ||
	       (record->kind == RECORD_TRAITS &&
		record->field[FIELD_SIZE] & TRAIT_SHARED);
}

struct sharing trace_sharing(const struct trace *trace, uint64_t address)
{
	const struct resident *made = addresses_find(&trace->makers, address);

	if (!made || !(made->slot & MADE_SHARED))
		return (struct sharing){ false, 0 };
	return (struct sharing){ true, made->slot & MADE_BY_SEVERAL ?
					       0 :
					       made->pool };
}

static void finish(struct cursor *cursor, struct trace *trace,
		   const struct trace_record *end, uint64_t records)
{
	if (end->field[END_RECORDS] != records ||
	    end->field[END_STATUS] > UINT16_MAX ||
	    cursor->offset != cursor->end)
		cursor_fail(cursor, TRACE_DAMAGED);
	trace->gaps.lost_calls = end->field[END_LOST];
	trace->gaps.missed_programs = end->field[END_MISSED];
	trace->gaps.wait_status = end->field[END_STATUS] & UINT16_MAX;
}

enum trace_error trace_parse(struct trace *trace, const void *data, size_t size)
{
	struct cursor cursor = { .data = data, .end = size };
	uint64_t current = 0;
	struct trace_record record;
	struct text text;

	*trace = (struct trace){ .data = data };
	get_header(&cursor, trace);
	for (uint64_t records = 0; !cursor.error; records++) {
		trace->offset = cursor.offset;
		text = get_record(&cursor, &record);
		if (cursor.error)
			break;
		if (record.kind == RECORD_END) {
			finish(&cursor, trace, &record, records);
			break;
		}
		if (record.kind == RECORD_PROCESS) {
			add_process(&cursor, trace, &record, text);
			current = trace->process_count;
		} else if (record.kind == RECORD_SWITCH) {
			current = record.field[SWITCH_PROCESS];
		} else if (is_process(trace, current) &&
			   record_is_possible(&record)) {
			add_record(&cursor, trace, current);
			if (tells_of_maker(&record))
				note_maker(&cursor, trace, &record, current);
		} else {
			cursor_fail(&cursor, TRACE_DAMAGED);
		}
	}
	return cursor.error;
}

void trace_release(struct trace *trace)
{
	for (size_t i = 0; i < trace->process_count; i++)
		free(trace->processes[i].spans);
	free(trace->processes);
	free(trace->makers.entries);
	trace->makers = (struct addresses){ 0 };
	trace->processes = NULL;
	trace->process_count = 0;
}
