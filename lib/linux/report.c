// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

#define PREFIX "tlsf: "

/* vsnprintf() allocates only for wide, floating or positional arguments. */
size_t tlsf_report_format(char line[REPORT_WIDTH], const char *format,
			  va_list arguments)
{
	size_t length = sizeof(PREFIX) - 1;

	memcpy(line, PREFIX, length);
	length += (size_t)vsnprintf(line + length, REPORT_WIDTH - length,
				    format, arguments);
	length = min_size(length, REPORT_WIDTH - 2);
	for (size_t i = 0; i < length; i++) {
		if ((unsigned char)line[i] < ' ')
			line[i] = '?';
	}
	line[length++] = '\n';
	line[length] = '\0';
	return length;
}

void tlsf_report(const char *format, ...)
{
	char line[REPORT_WIDTH];
	int saved_errno = errno;
	va_list arguments;
	ssize_t written;
	size_t length;

	va_start(arguments, format);
	length = tlsf_report_format(line, format, arguments);
	va_end(arguments);
	do {
		written = write(STDERR_FILENO, line, length);
	} while (written < 0 && errno == EINTR);
	errno = saved_errno;
}

void tlsf_report_misuse(enum tlsf_misuse kind, const void *ptr, size_t size)
{
	/* Arrays, not pointers: those would need relocating at every start. */
	static const char names[][48] = {
		[TLSF_DOUBLE_FREE] = "double free",
		[TLSF_REALLOC_AFTER_FREE] = "realloc of a freed block",
		[TLSF_BAD_POINTER] = "not the start of a block of this heap",
		[TLSF_BAD_HEADER] = "damaged block header",
		[TLSF_BAD_LINK] = "damaged free-list link",
		[TLSF_OVERRUN] = "overrun",
		[TLSF_WRITE_AFTER_FREE] = "write after free",
	};

	if (size)
		tlsf_report("%s: %p, %zu bytes", names[kind], ptr, size);
	else
		tlsf_report("%s: %p", names[kind], ptr);
	abort();
}
