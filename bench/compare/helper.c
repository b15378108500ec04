// SPDX-License-Identifier: MIT
/*
 * Runs a helper below a keeper process, which adopts the helper's orphans. If
 * they came to us, nothing would tell them from those of the server.
 */
#include "helper.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/clock.h"
#include "../common/supervisor.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_BY_SIGNAL 128

static int keep(char *command, int output_fd)
{
	static char shell[] = "/bin/sh", flag[] = "-c";
	char *argv[] = { shell, flag, command, NULL };
	int streams[] = { open("/dev/null", O_RDONLY | O_CLOEXEC), output_fd,
			  output_fd };
	struct launch launch = { shell, argv, environ, streams, true };
	struct child child;
	int interrupt = 0;

	/* It survives a SIGKILL of our process group, and then clears up. */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (launch_start(&child, &launch))
		return EXIT_CANNOT_RUN;
	while (!child.has_ended && !interrupt) {
		interrupt = supervisor_wait(INFINITY).signal_number;
		launch_reap(&child, NULL);
	}
	descendants_kill(&child.usage);
	if (interrupt)
		return EXIT_BY_SIGNAL + interrupt;
	if (WIFSIGNALED(child.status))
		return EXIT_BY_SIGNAL + WTERMSIG(child.status);
	return WEXITSTATUS(child.status);
}

void helper_start(struct child *keeper, char *command, int output_fd)
{
	*keeper = (struct child){ .began = clock_seconds() };
	keeper->pid = fork();
	if (keeper->pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!keeper->pid)
		_exit(keep(command, output_fd));
}
