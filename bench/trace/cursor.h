/* SPDX-License-Identifier: MIT */
/* Takes numbers and records from bytes that may be anything. */
#ifndef TRACE_CURSOR_H
#define TRACE_CURSOR_H

#include "format.h"

enum trace_error {
	TRACE_OK,
	TRACE_FOREIGN,
	TRACE_NEWER,
	TRACE_TRUNCATED,
	TRACE_DAMAGED,
	TRACE_NO_MEMORY
};

struct cursor {
	const unsigned char *data;
	size_t offset;
	size_t end;
	uint64_t version;
	enum trace_error error; /* The first one met. */
};

/* Bytes of the file, with no NUL after them. */
struct text {
	const char *bytes;
	size_t length;
};

static inline void cursor_fail(struct cursor *cursor, enum trace_error error)
{
	if (!cursor->error)
		cursor->error = error;
}

static inline unsigned char get_byte(struct cursor *cursor)
{
	if (cursor->offset < cursor->end)
		return cursor->data[cursor->offset++];
	cursor_fail(cursor, TRACE_TRUNCATED);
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
		cursor_fail(cursor, TRACE_DAMAGED);
	return number | (uint64_t)byte << 63;
}

/* 0 if @version has no such kind. */
static inline unsigned int fields_in_version(uint64_t kind, uint64_t version)
{
	if (version > 1)
		return kind < RECORD_KINDS ? record_fields(kind) : 0;
	if (kind == RECORD_REFUSED)
		return 1u << FIELD_POOL | 1u << FIELD_SIZE;
	if (kind < RECORD_TASK)
		return record_fields(kind) & ((1u << FIELD_CALLER) - 1);
	return 0;
}

/* Returns the text that follows the record, which is empty for most kinds. */
static inline struct text get_record(struct cursor *cursor,
				     struct trace_record *record)
{
	uint64_t kind = get_number(cursor), length = 0;
	unsigned int fields = fields_in_version(kind, cursor->version);

	if (!fields)
		cursor_fail(cursor, TRACE_DAMAGED);
	record->kind = fields ? kind : RECORD_END;
	for (int i = 0; i < FIELDS; i++)
		record->field[i] = fields & 1u << i ? get_number(cursor) : 0;
	if (record_text_max(record->kind))
		length = get_number(cursor);
	if (length > record_text_max(record->kind))
		cursor_fail(cursor, TRACE_DAMAGED);
	if (length > cursor->end - cursor->offset)
		cursor_fail(cursor, TRACE_TRUNCATED);
	if (cursor->error)
		length = 0;
	cursor->offset += length;
	return (struct text){
		(const char *)cursor->data + cursor->offset - length, length
	};
}

/* Whether a process could have made @record. */
static inline bool record_is_possible(const struct trace_record *record)
{
	unsigned int fields = record_fields(record->kind);
	bool has_old = fields & 1u << FIELD_OLD;
	bool has_new = fields & 1u << FIELD_NEW;
	bool has_size = fields & 1u << FIELD_SIZE;

	if (!record_is_call(record->kind) && record->kind != RECORD_RENAME)
		return true;
	if (has_old && !record->field[FIELD_OLD])
		return false;
	if (has_new && !record->field[FIELD_NEW])
		return false;
	/* A resize to nothing is written as a free. */
	if (has_old && has_size && !record->field[FIELD_SIZE])
		return false;
	return record->field[FIELD_SHIFT] <= TRACE_SHIFT_MAX;
}

#endif
