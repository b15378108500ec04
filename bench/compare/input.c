// SPDX-License-Identifier: MIT
#include "input.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define INPUT_MAX_GIB 1
#define PATIENCE_MS 2000

static off_t beginning;

static void input_replace(const char *path)
{
	int fd = open(path, O_RDONLY);

	if (fd < 0 || dup2(fd, STDIN_FILENO) < 0)
		err(EXIT_FAILURE, "%s", path);
	if (fd != STDIN_FILENO)
		close(fd);
}

static ssize_t read_patiently(char *buffer, size_t size)
{
	static bool explained;
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };

	while (!poll(&input, 1, explained ? -1 : PATIENCE_MS)) {
		warnx("waiting for the end of standard input, to give every run the same; add </dev/null if the command reads none");
		explained = true;
	}
	return read(STDIN_FILENO, buffer, size);
}

static void input_copy(void)
{
	FILE *copy = tmpfile();
	char buffer[BUFSIZ];
	size_t total = 0;
	ssize_t size;

	if (!copy)
		err(EXIT_FAILURE, "cannot keep a copy of standard input");
	while ((size = read_patiently(buffer, sizeof(buffer))) > 0 &&
	       fwrite(buffer, (size_t)size, 1, copy)) {
		total += (size_t)size;
		if (total > (size_t)INPUT_MAX_GIB << 30)
			errx(EXIT_FAILURE,
			     "more than %d GiB of standard input: save it to a file and use <FILE",
			     INPUT_MAX_GIB);
	}
	if (size || fflush(copy))
		err(EXIT_FAILURE, "cannot keep a copy of standard input");
	/* Read-only, so that no run can change it for the next. */
	snprintf(buffer, sizeof(buffer), "/proc/self/fd/%d", fileno(copy));
	input_replace(buffer);
	fclose(copy);
}

void input_capture(void)
{
	struct stat status;

	/* nohup leaves a standard input that is open for writing only. */
	if (fstat(STDIN_FILENO, &status) || isatty(STDIN_FILENO) ||
	    (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
		input_replace("/dev/null");
	else if (S_ISREG(status.st_mode))
		beginning = lseek(STDIN_FILENO, 0, SEEK_CUR);
	else
		input_copy();
}

void input_rewind(void)
{
	lseek(STDIN_FILENO, beginning, SEEK_SET);
}
