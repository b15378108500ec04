// SPDX-License-Identifier: MIT
/*
 * Picks the recorder's lines out of a console's log, and makes a trace of them.
 * A damaged line fails its checksum and is passed over like any other output.
 * The sequence numbers of the rest then tell exactly what is missing.
 */
#include "capture.h"

#include <string.h>

#include "encoder.h"

struct line {
	unsigned char bytes[LINE_BYTES_MAX];
	size_t size; /* Without the checksum. */
};

struct scanner {
	const char *at;
	const char *end;
	bool after_damage; /* Some mark since the last line led to none. */
};

struct converter {
	struct encoder encoder;
	struct gaps gaps;
	unsigned char target;
	uint64_t next; /* The sequence number to expect, or 0 at first. */
	struct line last;
};

static bool decode(struct scanner *scanner, struct line *line)
{
	static const char digits[] = LINE_DIGITS;
	unsigned int bits = 0, held = 0;
	const char *digit;
	size_t size = 0;

	while (scanner->at < scanner->end && size < LINE_BYTES_MAX &&
	       (digit = memchr(digits, *scanner->at, sizeof(digits) - 1))) {
		scanner->at++;
		bits = bits << 6 | (digit - digits);
		held += 6;
		if (held >= 8) {
			held -= 8;
			line->bytes[size++] = bits >> held;
		}
	}
	line->size = size - LINE_CHECKSUM_BYTES;
	return size > LINE_CHECKSUM_BYTES && !line_checksum(line->bytes, size);
}

static bool next_line(struct scanner *scanner, struct line *line)
{
	const char *mark;

	while ((mark = memchr(scanner->at, LINE_MARK,
			      scanner->end - scanner->at))) {
		scanner->at = mark + 1;
		if (decode(scanner, line)) {
			scanner->after_damage = false;
			return true;
		}
		/* A shell's prompt has a mark too, but no digits after it. */
		scanner->after_damage |=
			scanner->at > mark + 1 || scanner->at == scanner->end;
	}
	return false;
}

bool capture_has_line(const void *data, size_t size)
{
	struct scanner scanner = { data, (const char *)data + size, false };
	struct line line;

	return next_line(&scanner, &line);
}

/* A number that goes back means that the target has started again. */
static void follow_sequence(struct converter *converter, uint64_t number)
{
	static const char name[] = "firmware";
	const struct text text = { name, sizeof(name) - 1 };
	struct trace_record record = { .kind = RECORD_PROCESS };

	if (!converter->next || number < converter->next) {
		converter->gaps.restarts += converter->next != 0;
		converter->gaps.late_records += number;
		encoder_put(&converter->encoder, &record, text);
	} else if (number > converter->next) {
		record.kind = RECORD_LOSS;
		record.field[LOSS_RECORDS] = number - converter->next;
		converter->gaps.lost_records += number - converter->next;
		encoder_put(&converter->encoder, &record, text);
	}
	converter->next = number + 1;
}

/* A trace knows a task by a number, for which the name's FNV hash serves. */
static uint64_t put_task(struct converter *converter, struct text name)
{
	struct trace_record task = { .kind = RECORD_TASK };
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < name.length; i++)
		hash = (hash ^ (unsigned char)name.bytes[i]) * 0x100000001b3;
	task.field[FIELD_TASK] = hash;
	encoder_put(&converter->encoder, &task, name);
	return hash;
}

static bool firmware_sends(enum record_kind kind)
{
	return (kind >= RECORD_POOL && kind <= RECORD_DEFAULT_FREE) ||
	       kind == RECORD_TRAITS || kind == RECORD_AREA;
}

static void convert(struct converter *converter, const struct line *line)
{
	struct cursor cursor = { line->bytes, 1, line->size, TRACE_VERSION,
				 TRACE_OK };
	uint64_t number = get_number(&cursor);
	struct trace_record record;
	struct text task;

	/* A line that a probe delivered twice is no new start. */
	if (line->size == converter->last.size &&
	    !memcmp(line->bytes, converter->last.bytes, line->size))
		return;
	get_record(&cursor, &record);
	task = (struct text){ (const char *)line->bytes + cursor.offset,
			      line->size - cursor.offset };
	if (cursor.error || number > UINT32_MAX ||
	    !firmware_sends(record.kind) || !record_is_possible(&record) ||
	    task.length > LINE_TASK_MAX)
		return;
	converter->last = *line;
	converter->target = line->bytes[0];
	follow_sequence(converter, number);
	if (task.length)
		record.field[FIELD_TASK] = put_task(converter, task);
	encoder_put(&converter->encoder, &record, task);
}

enum trace_error capture_parse(struct trace *trace, const void *data,
			       size_t size)
{
	struct scanner scanner = { data, (const char *)data + size, false };
	struct converter converter = { 0 };
	char *bytes = NULL;
	FILE *stream = open_memstream(&bytes, &size);
	unsigned int version = 0;
	enum trace_error error;
	struct line line;

	*trace = (struct trace){ 0 };
	if (!stream)
		return TRACE_NO_MEMORY;
	encoder_start(&converter.encoder, stream);
	while (next_line(&scanner, &line)) {
		version = line.bytes[0] >> LINE_VERSION_SHIFT;
		if (version == TRACE_VERSION)
			convert(&converter, &line);
	}
	error = encoder_finish(&converter.encoder, &converter.gaps) ?
			TRACE_NO_MEMORY :
			trace_parse(trace, bytes, size);
	trace->data = (const unsigned char *)bytes;
	if (!error && !converter.next) {
		trace->version = version;
		return version > TRACE_VERSION ? TRACE_NEWER : TRACE_FOREIGN;
	}
	trace->gaps = converter.gaps;
	trace->gaps.cut_short = scanner.after_damage;
	trace->target.bits = converter.target & LINE_64_BITS ? 64 : 32;
	trace->target.align = 1u << (converter.target & LINE_ALIGN_MASK);
	return error;
}
