// SPDX-License-Identifier: MIT
/* Runs gnuplot, addr2line and the player, with no shell in between. */
#include "filter.h"

#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/launch.h"

FILE *filter_file(void)
{
	FILE *file = fdopen(memfd_create("tlsf-trace", MFD_CLOEXEC), "w+");

	if (!file)
		err(EXIT_FAILURE, "cannot make a file in memory");
	return file;
}

FILE *filter_run(char *const *argv, FILE *input, const char *advice)
{
	FILE *output = filter_file();
	const int streams[] = { fileno(input), fileno(output), STDERR_FILENO };
	struct launch launch = { .path = argv[0],
				 .argv = argv,
				 .environment = environ,
				 .streams = streams };
	struct child child;
	int error;

	if (fseek(input, 0, SEEK_SET) || ferror(input))
		err(EXIT_FAILURE, "cannot write the input of %s", argv[0]);
	signal(SIGCHLD, SIG_DFL);
	error = launch_start(&child, &launch);
	if (error)
		errx(EXIT_FAILURE, "cannot run %s: %s (%s)", argv[0],
		     launch_strerror(&launch, error), advice);
	if (waitpid(child.pid, &child.status, 0) < 0 || child.status)
		errx(EXIT_FAILURE, "%s failed (%s)", argv[0], advice);
	fclose(input);
	rewind(output);
	return output;
}
