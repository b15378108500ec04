// SPDX-License-Identifier: MIT
/*
 * Stands in for a server. It peaks at 32 MiB and keeps 8. From then until
 * SIGTERM, the file "up" holds its LD_PRELOAD. It adds its process id to "pids"
 * as it starts, and a line to "stops" if it is allowed to stop in order,
 * which takes for as long as there is a file "saving", up to 8 seconds.
 *
 *   mock-server [daemon][,crash-at-stop]
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PEAK_BYTES (32 << 20)
#define KEPT_BYTES (8 << 20)
/* Less than the grace in all, so that only an early SIGKILL cuts it short. */
#define SAVING_STEPS 400
#define SAVING_STEP_US 20000

static void append(const char *path, const char *line)
{
	FILE *file = fopen(path, "ae");

	if (!file || fprintf(file, "%s\n", line) < 0 || fclose(file))
		err(EXIT_FAILURE, "%s", path);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	const char *preload = getenv("LD_PRELOAD");
	sigset_t terminate;
	char pid[16], *memory;

	sigemptyset(&terminate);
	sigaddset(&terminate, SIGTERM);
	sigprocmask(SIG_BLOCK, &terminate, NULL);
	if (strstr(mode, "daemon") && daemon(1, 1))
		err(EXIT_FAILURE, "daemon");
	snprintf(pid, sizeof(pid), "%d", getpid());
	append("pids", pid);
	memory = mmap(NULL, PEAK_BYTES, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (memory == MAP_FAILED ||
	    munmap(memory + KEPT_BYTES, PEAK_BYTES - KEPT_BYTES))
		err(EXIT_FAILURE, "mmap");
	append("up", preload ? preload : "");

	sigwaitinfo(&terminate, NULL);
	unlink("up");
	for (int i = 0; i < SAVING_STEPS && !access("saving", F_OK); i++)
		usleep(SAVING_STEP_US);
	if (strstr(mode, "crash-at-stop"))
		raise(SIGUSR1);
	append("stops", pid);
	return EXIT_SUCCESS;
}
