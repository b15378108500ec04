// SPDX-License-Identifier: MIT
#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/alloc.h"

static void put_byte(struct writer *writer, unsigned char byte)
{
	if (putc_unlocked(byte, writer->file) == EOF && !writer->error)
		writer->error = errno;
}

static void put_bytes(struct writer *writer, const char *bytes, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put_byte(writer, bytes[i]);
}

static void put_number(struct writer *writer, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		put_byte(writer, number | 0x80);
	put_byte(writer, number);
}

static void put_record(struct writer *writer, const struct record *record)
{
	unsigned int fields = record_fields(record->kind);

	put_number(writer, record->kind);
	for (int i = 0; i < FIELDS; i++)
		if (fields & 1u << i)
			put_number(writer, record->field[i]);
	writer->records++;
}

static FILE *open_draft(struct writer *writer)
{
	mode_t mask = umask(0);
	int fd;

	umask(mask);
	writer->draft = xasprintf("%s.XXXXXX", writer->path);
	fd = mkostemp(writer->draft, O_CLOEXEC);
	if (fd < 0)
		return NULL;
	fchmod(fd, 0666 & ~mask);
	return fdopen(fd, "w");
}

int writer_open(struct writer *writer, const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);

	*writer = (struct writer){ 0 };
	if (exists && !S_ISREG(status.st_mode)) {
		writer->file = fopen(path, "we");
	} else if (!exists || !access(path, W_OK)) {
		writer->path = exists ? realpath(path, NULL) : strdup(path);
		writer->file = writer->path ? open_draft(writer) : NULL;
	}
	if (!writer->file)
		return -1;
	put_bytes(writer, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	put_number(writer, TRACE_VERSION);
	return 0;
}

static void put_process(struct writer *writer, const struct ring_entry *entry)
{
	size_t length = strnlen(entry->name, TRACE_NAME_MAX);

	put_record(writer, &entry->record);
	put_number(writer, length);
	put_bytes(writer, entry->name, length);
	writer->process = ++writer->processes;
}

void writer_add(struct writer *writer, const struct ring_entry *entry)
{
	if (entry->record.kind == RECORD_PROCESS) {
		put_process(writer, entry);
		return;
	}
	if (entry->process != writer->process) {
		struct record change = { .kind = RECORD_SWITCH };

		change.field[SWITCH_PROCESS] = entry->process;
		put_record(writer, &change);
		writer->process = entry->process;
	}
	put_record(writer, &entry->record);
	writer->calls += entry->record.kind >= RECORD_MALLOC;
}

static void remove_draft(struct writer *writer)
{
	if (writer->draft)
		unlink(writer->draft);
}

int writer_finish(struct writer *writer, const struct gaps *gaps)
{
	struct record end = { .kind = RECORD_END };

	end.field[END_RECORDS] = writer->records;
	end.field[END_LOST] = gaps->lost_calls;
	end.field[END_STATUS] = gaps->wait_status;
	end.field[END_MISSED] = gaps->missed_programs;
	put_record(writer, &end);
	if (fclose(writer->file) && !writer->error)
		writer->error = errno;
	if (!writer->error && writer->draft &&
	    rename(writer->draft, writer->path))
		writer->error = errno;
	if (!writer->error)
		return 0;
	remove_draft(writer);
	errno = writer->error;
	return -1;
}

void writer_discard(struct writer *writer)
{
	fclose(writer->file);
	remove_draft(writer);
}
