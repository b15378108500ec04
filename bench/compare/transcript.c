// SPDX-License-Identifier: MIT
/* Keeps programs' output, to read a figure from or to explain a failure. */
#include "transcript.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/scratch.h"
#include "../common/text.h"

#define TAIL_BYTES 1000

FILE *transcript_renew(FILE *transcript)
{
	if (!transcript) {
		char *path = scratch_file();

		transcript = fopen(path, "a+e");
		free(path);
	}
	/* The flush drops what stdio has read ahead of the previous run's. */
	if (!transcript || fflush(transcript) ||
	    ftruncate(fileno(transcript), 0))
		err(EXIT_FAILURE, "cannot keep the output of a run");
	return transcript;
}

struct list transcript_tail(FILE *transcript)
{
	int fd = fileno(transcript);
	off_t start = lseek(fd, 0, SEEK_END) - TAIL_BYTES;
	char text[TAIL_BYTES + 1] = "";
	struct list lines = { NULL, 0 };

	if (pread(fd, text, TAIL_BYTES, start > 0 ? start : 0) < 0)
		err(EXIT_FAILURE, "pread");
	for (char *line = strtok(text, "\r\n"); line;
	     line = strtok(NULL, "\r\n"))
		if (line[strspn(line, " ")])
			list_add(&lines, text_printable(line));
	return lines;
}

void transcript_quote(FILE *transcript)
{
	struct list lines = transcript_tail(transcript);

	for (size_t i = 0; i < lines.count; i++)
		fprintf(stderr, "  | %s\n", lines.items[i]);
	list_clear(&lines);
}

void transcript_show(FILE *transcript)
{
	char buffer[BUFSIZ];
	size_t size;

	rewind(transcript);
	while ((size = fread(buffer, 1, sizeof(buffer), transcript)))
		fwrite(buffer, 1, size, stderr);
}
