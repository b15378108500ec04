// SPDX-License-Identifier: MIT
/* Reads traces and captures from files, and says what is wrong with them. */
#include "load.h"

#include <err.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "../common/alloc.h"
#include "../common/text.h"
#include "capture.h"

/* How much other output a capture may have before its first line. */
#define PREAMBLE_MAX (16 << 20)

/* Stops early at a foreign file, which may be huge or endless. */
static unsigned char *read_file(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	size_t capacity = 32768;
	unsigned char *data = NULL;

	if (!file)
		err(EXIT_FAILURE, "%s", path);
	*size = 0;
	do {
		data = xreallocarray(data, capacity, 2);
		capacity *= 2;
		*size += fread(data + *size, 1, capacity - *size, file);
	} while (*size == capacity &&
		 (*size != PREAMBLE_MAX ||
		  !memcmp(data, TRACE_MAGIC, TRACE_MAGIC_SIZE) ||
		  capture_has_line(data, *size)));
	if (ferror(file))
		err(EXIT_FAILURE, "%s", path);
	fclose(file);
	return data;
}

void load_trace(struct trace *trace, const char *path)
{
	size_t size;
	unsigned char *data = read_file(path, &size);
	enum trace_error error;

	if (!size)
		errx(EXIT_FAILURE, "%s is empty", path);
	error = trace_parse(trace, data, size);
	if (error == TRACE_FOREIGN) {
		error = capture_parse(trace, data, size);
		free(data);
	}
	switch (error) {
	case TRACE_OK:
		return;
	case TRACE_FOREIGN:
		errx(EXIT_FAILURE,
		     "%s is not a trace made by tlsf-trace record, and has no whole line of a capture",
		     path);
	case TRACE_NEWER:
		errx(EXIT_FAILURE,
		     "%s has format version %" PRIu64
		     ", and needs a newer tlsf-trace: this one reads up to version %d",
		     path, trace->version, TRACE_VERSION);
	case TRACE_TRUNCATED:
		errx(EXIT_FAILURE,
		     "%s is truncated: it stops after %zu bytes, before its end record",
		     path, size);
	case TRACE_DAMAGED:
		errx(EXIT_FAILURE, "%s is damaged at or before byte %zu", path,
		     trace->offset);
	case TRACE_NO_MEMORY:
		errx(EXIT_FAILURE, "out of memory while reading %s", path);
	}
}

void unload_trace(struct trace *trace)
{
	trace_release(trace);
	free((void *)trace->data);
}

void load_pools(const struct trace *trace, const struct process *process,
		struct pools *pools)
{
	enum trace_error error = trace_pools(trace, process, pools);

	if (error == TRACE_NO_MEMORY)
		errx(EXIT_FAILURE, "out of memory while reading the trace");
	if (error)
		errx(EXIT_FAILURE,
		     "the trace is damaged: its live blocks exceed 2^64 bytes");
}

void warning_add(struct list *warnings, const char *format, ...)
{
	va_list arguments;
	char *warning;

	va_start(arguments, format);
	if (vasprintf(&warning, format, arguments) < 0)
		errx(EXIT_FAILURE, "out of memory");
	va_end(arguments);
	warnx("%s", warning);
	list_add(warnings, warning);
}

void warning_once(struct list *warnings, char *warning)
{
	char *printable = text_printable(warning);

	if (!list_contains(warnings, printable))
		warning_add(warnings, "%s", printable);
	free(printable);
	free(warning);
}

static void warn_of_capture(struct list *warnings, const struct gaps *gaps)
{
	if (gaps->late_records)
		warning_add(
			warnings,
			"the capture starts late: it lacks the first %" PRIu64
			" records, and the blocks that they made",
			gaps->late_records);
	if (gaps->lost_records)
		warning_add(warnings,
			    "the capture lacks %" PRIu64
			    " records whose lines were lost or damaged",
			    gaps->lost_records);
	if (gaps->restarts)
		warning_add(warnings,
			    "the target started %" PRIu64
			    " times; each run is a process of its own",
			    gaps->restarts + 1);
	if (gaps->cut_short)
		warning_add(
			warnings,
			"the capture ends abruptly, in a line that is cut short or damaged");
}

void warn_of_gaps(struct list *warnings, const struct gaps *gaps)
{
	int wait_status = gaps->wait_status;

	warn_of_capture(warnings, gaps);
	if (gaps->missed_programs)
		warning_add(warnings,
			    "the trace lacks calls by %" PRIu64
			    " of the programs that the command ran",
			    gaps->missed_programs);
	if (gaps->lost_calls)
		warning_add(
			warnings,
			"the trace lacks %" PRIu64
			" calls, made by signal handlers that interrupted the recorder",
			gaps->lost_calls);
	if (WIFSIGNALED(wait_status))
		warning_add(
			warnings,
			"the command was ended by signal %d (%s); the trace holds its calls until then",
			WTERMSIG(wait_status),
			strsignal(WTERMSIG(wait_status)));
	else if (WEXITSTATUS(wait_status))
		warning_add(
			warnings,
			"the command failed with status %d; the trace holds its calls until then",
			WEXITSTATUS(wait_status));
}
