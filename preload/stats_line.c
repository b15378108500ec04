// SPDX-License-Identifier: MIT
/* Appends names and numbers to a line of statistics. */
#include "stats_line.h"

#include <errno.h>

/* Copied, since servers overwrite their arguments. */
static char program[40];

void line_copy_name(char *to, const char *name, size_t size)
{
	for (; *name && --size; name++)
		*to++ = (unsigned char)*name < ' ' ? '?' : *name;
	*to = '\0';
}

const char *line_program(void)
{
	if (!program[0])
		line_copy_name(program, program_invocation_short_name,
			       sizeof(program));
	return program;
}

char *line_append(char *end, const char *text)
{
	while (*text)
		*end++ = *text++;
	return end;
}

char *line_append_number(char *end, const char *text, size_t number)
{
	char digits[20];
	size_t count = 0;

	end = line_append(end, text);
	do {
		digits[count++] = (char)('0' + number % 10);
	} while (number /= 10);
	while (count)
		*end++ = digits[--count];
	return end;
}

char *line_begin(char *line, pid_t pid)
{
	char *end = line_append(line_append(line, "tlsf: "), line_program());

	return line_append(line_append_number(end, "[", (size_t)pid), "]:");
}
