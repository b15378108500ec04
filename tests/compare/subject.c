// SPDX-License-Identifier: MIT
/*
 * The program that the tests give to tlsf-compare.
 *
 *   subject calls N           N of malloc, 2N of calloc, 3N of realloc
 *   subject touch             holds $TOUCH_MIB MiB, and prints its own peak RSS
 *   subject FUNCTION PROGRAM  launches PROGRAM through execl, posix_spawn...
 */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Taking its address gives a non-PIE program a stub named malloc. */
static void *(*volatile allocate)(size_t size);
static void *volatile block;

static int make_calls(long count)
{
	for (long i = 0; i < count; i++) {
		free(block = calloc(1, 8));
		free(block = calloc(1, 16));
		block = allocate(24);
		for (size_t size = 100; size <= 300; size += 100)
			block = realloc(block, size);
		free(block);
	}
	/* The counts must not depend on exit handlers. */
	_exit(EXIT_SUCCESS);
}

static int touch(const char *mebibytes)
{
	size_t size = (size_t)(mebibytes ? atol(mebibytes) : 0) << 20;
	FILE *status = fopen("/proc/self/status", "re");
	char line[256];

	block = allocate(size + 1);
	if (!block || !status)
		exit(EXIT_FAILURE);
	memset(block, 1, size);
	while (fgets(line, sizeof(line), status))
		if (strstr(line, "VmHWM:"))
			fputs(line, stdout);
	return fclose(status);
}

static int launch(const char *function, char *const argv[])
{
	const char *program = argv[0];
	int status = -1;
	pid_t pid;

	if (!strcmp(function, "execl"))
		execl(program, program, "touch", NULL);
	else if (!strcmp(function, "execle"))
		execle(program, program, "touch", NULL, environ);
	else if (!strcmp(function, "execlp"))
		execlp(program, program, "touch", NULL);
	else if (!strcmp(function, "execv"))
		execv(program, argv);
	else if (!strcmp(function, "execve"))
		execve(program, argv, environ);
	else if (!strcmp(function, "execvp"))
		execvp(program, argv);
	else if (!strcmp(function, "execvpe"))
		execvpe(program, argv, environ);
	else if (!(strcmp(function, "posix_spawn") ? posix_spawnp :
						     posix_spawn)(
			 &pid, program, NULL, NULL, argv, environ))
		waitpid(pid, &status, 0);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static char touch_mode[] = "touch";

	allocate = malloc;
	if (argc == 2 && !strcmp(argv[1], touch_mode))
		return touch(getenv("TOUCH_MIB"));
	if (argc != 3)
		return EXIT_FAILURE;
	if (!strcmp(argv[1], "calls"))
		return make_calls(atol(argv[2]));
	return launch(argv[1], (char *[]){ argv[2], touch_mode, NULL });
}
