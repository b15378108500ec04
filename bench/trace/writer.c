// SPDX-License-Identifier: MIT
/* Turns the ring's entries into a file, by way of a draft beside it. */
#include "writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../common/alloc.h"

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
	FILE *file = NULL;

	*writer = (struct writer){ 0 };
	if (exists && !S_ISREG(status.st_mode)) {
		file = fopen(path, "we");
	} else if (!exists || !access(path, W_OK)) {
		writer->path = exists ? realpath(path, NULL) : strdup(path);
		file = writer->path ? open_draft(writer) : NULL;
	}
	if (!file)
		return -1;
	encoder_start(&writer->encoder, file);
	return 0;
}

void writer_add(struct writer *writer, const struct ring_entry *entry)
{
	const struct trace_record *record = &entry->record;
	struct text text = { writer->text, 0 };

	if (!entry->process) {
		memcpy(writer->text + entry->text_bytes % sizeof(writer->text) /
					      RING_PIECE * RING_PIECE,
		       entry->piece, RING_PIECE);
		return;
	}
	if (record->kind == RECORD_PROCESS) {
		writer->process = ++writer->processes;
	} else if (entry->process != writer->process) {
		struct trace_record change = { .kind = RECORD_SWITCH };

		change.field[SWITCH_PROCESS] = entry->process;
		encoder_put(&writer->encoder, &change, text);
		writer->process = entry->process;
	}
	text.length = MIN(entry->text_bytes, record_text_max(record->kind));
	encoder_put(&writer->encoder, record, text);
	writer->calls += record_is_call(record->kind);
	writer->unseen_pools += record->kind == RECORD_UNSEEN_POOL;
}

static void remove_draft(struct writer *writer)
{
	if (writer->draft)
		unlink(writer->draft);
}

int writer_finish(struct writer *writer, const struct gaps *gaps)
{
	int error = encoder_finish(&writer->encoder, gaps);

	if (!error && writer->draft && rename(writer->draft, writer->path))
		error = errno;
	if (!error)
		return 0;
	remove_draft(writer);
	errno = error;
	return -1;
}

void writer_discard(struct writer *writer)
{
	fclose(writer->encoder.file);
	remove_draft(writer);
}
