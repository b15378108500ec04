// SPDX-License-Identifier: MIT
/*
 * Picks the recorder's lines out of a console's log, and makes a trace of them.
 * A damaged line fails its checksum and is passed over like any other output.
 * The sequence numbers of the rest then tell exactly what is missing.
 */
#include "capture.h"

#include <string.h>
#include <sys/param.h>

#include "array.h"
#include "encoder.h"

/* How far back a line that is late or repeated may belong. */
#define STEP_BACK_MAX 128

struct line {
	unsigned char bytes[LINE_BYTES_MAX];
	size_t size; /* Without the checksum. */
};

struct scanner {
	const char *at;
	const char *end;
	const char *digits; /* Of the last line. */
	bool after_damage;  /* Something since then began like a line. */
};

/* A line that holds a record, and where it stands in the log. */
struct entry {
	const char *digits;
	uint32_t number;
	uint32_t checksum;
};

struct converter {
	struct encoder encoder;
	struct gaps gaps;
	unsigned char target;
	const char *end; /* Of the log. */
	struct entry *entries;
	size_t count;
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

/* A shell's prompt has a mark too, but not the version after it. */
static bool is_first_digit(char digit)
{
	return memchr(&LINE_DIGITS[TRACE_VERSION << (LINE_VERSION_SHIFT - 2)],
		      digit, 4);
}

static bool next_line(struct scanner *scanner, struct line *line)
{
	const char *mark;

	while ((mark = memchr(scanner->at, LINE_MARK,
			      scanner->end - scanner->at))) {
		scanner->at = scanner->digits = mark + 1;
		if (decode(scanner, line)) {
			scanner->after_damage = false;
			return true;
		}
		scanner->after_damage |=
			mark + 1 == scanner->end || is_first_digit(mark[1]);
	}
	return false;
}

bool capture_has_line(const void *data, size_t size)
{
	struct scanner scanner = { .at = data,
				   .end = (const char *)data + size };
	struct line line;

	return next_line(&scanner, &line);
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

/* Returns the line's number, which is beyond 32 bits if it holds no record. */
static uint64_t line_parse(const struct line *line, struct trace_record *record,
			   struct text *task)
{
	struct cursor cursor = { line->bytes, 1, line->size, TRACE_VERSION,
				 TRACE_OK };
	uint64_t number = get_number(&cursor);

	get_record(&cursor, record);
	*task = (struct text){ (const char *)line->bytes + cursor.offset,
			       line->size - cursor.offset };
	if (cursor.error || !firmware_sends(record->kind) ||
	    !record_is_possible(record) || task->length > LINE_TASK_MAX)
		return UINT64_MAX;
	return number;
}

/* False if out of memory. */
static bool collect(struct converter *converter, const struct line *line,
		    const char *digits)
{
	struct trace_record record;
	struct entry *entries;
	struct text task;
	uint64_t number = line_parse(line, &record, &task);

	if (number > UINT32_MAX)
		return true;
	entries = array_extend(converter->entries, converter->count,
			       sizeof(*entries));
	if (!entries)
		return false;
	entries[converter->count++] =
		(struct entry){ digits, number,
				line_checksum(line->bytes, line->size) };
	converter->entries = entries;
	converter->target = line->bytes[0];
	return true;
}

/*
 * How many of @entries one run of the target sent, or 0 if out of memory. Where
 * the numbers go back, lines may only be late or delivered again. It is a new
 * start if the run's first line comes again, or a number has a second meaning.
 */
static size_t run_length(const struct entry *entries, size_t count)
{
	uint32_t lowest = entries->number, highest = lowest;
	struct addresses seen = { 0 };
	size_t turn = 0, i;

	for (i = 0; i < count; i++) {
		uint32_t number = entries[i].number,
			 before = entries[i - !!i].number;
		struct resident entry = { number, entries[i].checksum,
					  .pool = 1 };
		const struct resident *twin = addresses_find(&seen, number);

		if (number > highest)
			turn = 0;
		else if (!turn || number < before)
			turn = i;
		highest = MAX(highest, number);
		if (highest - number > STEP_BACK_MAX ||
		    (twin && twin->generation != entry.generation) ||
		    (twin && number == lowest && number != before))
			break;
		lowest = MIN(lowest, number);
		if (!addresses_put(&seen, &entry)) {
			turn = 0;
			break;
		}
	}
	free(seen.entries);
	return i < count ? turn : count;
}

static int by_number(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return (a->number > b->number) - (a->number < b->number);
}

static void put_entry(struct converter *converter, const struct entry *entry)
{
	struct scanner scanner = { .at = entry->digits, .end = converter->end };
	struct trace_record record;
	struct line line = { 0 };
	struct text task;

	decode(&scanner, &line);
	line_parse(&line, &record, &task);
	if (task.length)
		record.field[FIELD_TASK] = put_task(converter, task);
	encoder_put(&converter->encoder, &record, task);
}

static void put_run(struct converter *converter, struct entry *entries,
		    size_t count)
{
	static const char name[] = "firmware";
	const struct text text = { name, sizeof(name) - 1 };
	struct trace_record record = { .kind = RECORD_PROCESS };
	struct gaps *gaps = &converter->gaps;
	uint64_t next = 0;

	qsort(entries, count, sizeof(*entries), by_number);
	encoder_put(&converter->encoder, &record, text);
	record.kind = RECORD_LOSS;
	for (const struct entry *entry = entries; entry < entries + count;
	     entry++) {
		if (entry->number > next) {
			record.field[LOSS_RECORDS] = entry->number - next;
			*(next ? &gaps->lost_records : &gaps->late_records) +=
				entry->number - next;
			encoder_put(&converter->encoder, &record, text);
		}
		if (entry->number >= next)
			put_entry(converter, entry);
		next = (uint64_t)entry->number + 1;
	}
}

/* False if out of memory. */
static bool put_runs(struct converter *converter)
{
	for (size_t done = 0, count; done < converter->count; done += count) {
		count = run_length(converter->entries + done,
				   converter->count - done);
		if (!count)
			return false;
		converter->gaps.restarts += done > 0;
		put_run(converter, converter->entries + done, count);
	}
	return true;
}

enum trace_error capture_parse(struct trace *trace, const void *data,
			       size_t size)
{
	struct scanner scanner = { .at = data,
				   .end = (const char *)data + size };
	struct converter converter = { .end = scanner.end };
	char *bytes = NULL;
	FILE *stream = open_memstream(&bytes, &size);
	bool has_memory = true;
	unsigned int version = 0;
	enum trace_error error;
	struct line line;

	*trace = (struct trace){ 0 };
	if (!stream)
		return TRACE_NO_MEMORY;
	encoder_start(&converter.encoder, stream);
	while (has_memory && next_line(&scanner, &line)) {
		version = line.bytes[0] >> LINE_VERSION_SHIFT;
		if (version == TRACE_VERSION)
			has_memory = collect(&converter, &line, scanner.digits);
	}
	has_memory = has_memory && put_runs(&converter);
	free(converter.entries);
	error = encoder_finish(&converter.encoder, &converter.gaps) ||
				!has_memory ?
			TRACE_NO_MEMORY :
			trace_parse(trace, bytes, size);
	trace->data = (const unsigned char *)bytes;
	if (!error && !converter.count) {
		trace->version = version;
		return version > TRACE_VERSION ? TRACE_NEWER : TRACE_FOREIGN;
	}
	trace->gaps = converter.gaps;
	trace->gaps.cut_short = scanner.after_damage;
	trace->target.bits = converter.target & LINE_64_BITS ? 64 : 32;
	trace->target.align = 1u << (converter.target & LINE_ALIGN_MASK);
	return error;
}
