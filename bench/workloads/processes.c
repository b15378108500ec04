// SPDX-License-Identifier: MIT
/* What an allocator adds to the cost of a new process. */
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "workload.h"

static void await(pid_t child)
{
	int status;

	if (child < 0 || waitpid(child, &status, 0) < 0)
		err(EXIT_FAILURE, "cannot run a child");
	if (status)
		errx(EXIT_FAILURE, "a child ended with wait status %d", status);
}

size_t run_fork(void)
{
	struct population population = population_new(5000, 4, 10, 1);

	for (int i = 0; i < 150; i++) {
		pid_t child = fork();

		population_churn(&population, 1000);
		if (!child)
			_exit(EXIT_SUCCESS);
		await(child);
	}
	return population_drop(&population);
}

size_t run_trivial(void)
{
	return block_drop(block_new(100));
}

size_t run_start_up(void)
{
	char *argv[] = { program_invocation_name, (char *)"trivial", NULL };
	size_t started;
	pid_t child;

	for (started = 0; started < 300; started++) {
		errno = posix_spawn(&child, "/proc/self/exe", NULL, NULL, argv,
				    environ);
		await(errno ? -1 : child);
	}
	return started;
}
