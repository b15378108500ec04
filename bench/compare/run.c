// SPDX-License-Identifier: MIT
/*
 * The figures are the command's alone. The child reads the clock and its own
 * usage as the last thing before exec, so fork and set-up are left out. It
 * comes from fork() and not posix_spawn(), because the kernel starts a
 * process's peak RSS at that of the address space that exec replaced: after
 * vfork that is all of ours, after fork only our few private pages and the
 * code that the child touches, which is less than any dynamic program needs.
 */
#include "run.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/scratch.h"
#include "clock.h"
#include "input.h"
#include "progress.h"
#include "supervisor.h"
#include "text.h"

#define GRACE_SECONDS 2
#define ERROR_BYTES_KEPT 1000

/* Written by the child, in memory that it shares with us. */
struct launch {
	uint64_t time_ns;
	struct usage usage;
	int error;
};

static struct launch *launch;
static int null_fd, errors_fd;

static void set_up(void)
{
	char *errors = scratch_file();

	launch = mmap(NULL, sizeof(*launch), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	errors_fd = open(errors, O_RDWR | O_APPEND | O_CLOEXEC);
	if (launch == MAP_FAILED || null_fd < 0 || errors_fd < 0)
		err(EXIT_FAILURE, "cannot set up a run");
	free(errors);
}

static _Noreturn void become(const struct run *run)
{
	/* Without a terminal, a prompt fails rather than hangs. */
	setsid();
	if (!run->reads_input)
		dup2(null_fd, STDIN_FILENO);
	if (run->output)
		dup2(open(run->output, O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
	else
		dup2(run->shows_output ? STDERR_FILENO : null_fd,
		     STDOUT_FILENO);
	if (!run->shows_output)
		dup2(errors_fd, STDERR_FILENO);
	supervisor_release_signals();
	launch->usage = usage_of_self();
	launch->time_ns = clock_ns();
	execvpe(run->path, run->argv, run->environment);
	launch->error = errno;
	_exit(EXIT_FAILURE);
}

static void trace_sample(struct memory_trace *trace, double seconds)
{
	double bytes = descendants_resident_bytes();

	if (!bytes)
		return;
	trace->points = xreallocarray(trace->points, trace->count + 1,
				      sizeof(*trace->points));
	trace->points[trace->count++] = (struct memory_point){ seconds, bytes };
}

static bool has_ended(pid_t child, struct outcome *outcome)
{
	pid_t pid;

	do
		pid = descendants_reap(&outcome->status, &outcome->usage);
	while (pid > 0 && pid != child);
	return pid == child;
}

/* The child has no process group of its own until it reaches setsid(). */
static void signal_run(pid_t child, int signal_number)
{
	if (kill(-child, signal_number))
		kill(child, signal_number);
}

/* Returns the signal with which the user interrupted the run, or 0. */
static int await(pid_t child, const struct run *run, struct outcome *outcome)
{
	double longest_sleep = run->trace ? run->trace->interval : INFINITY;
	double began = clock_seconds();
	double deadline = run->stop_after ? began + run->stop_after : INFINITY;
	int interrupt = 0;

	for (;;) {
		int arrived = supervisor_wait(
			fmin(longest_sleep, deadline - clock_seconds()));
		bool ended = has_ended(child, outcome);
		uint64_t now_ns = clock_ns();
		double now = (double)now_ns / NS_PER_SECOND;

		if (arrived)
			interrupt = arrived;
		if (ended) {
			outcome->wall_seconds =
				(double)(now_ns - launch->time_ns) /
				NS_PER_SECOND;
			return interrupt;
		}
		if (now >= deadline || (interrupt && !outcome->stopped)) {
			signal_run(child, outcome->stopped ? SIGKILL : SIGTERM);
			outcome->stopped = true;
			deadline = now + GRACE_SECONDS;
		}
		if (run->trace)
			trace_sample(run->trace, now - began);
	}
}

struct outcome run_program(const struct run *run)
{
	struct outcome outcome = { 0 };
	int interrupt;
	pid_t child;

	if (!launch)
		set_up();
	if (ftruncate(errors_fd, 0))
		err(EXIT_FAILURE, "ftruncate");
	input_rewind();
	*launch = (struct launch){ .time_ns = clock_ns() };
	child = fork();
	if (child < 0)
		err(EXIT_FAILURE, "fork");
	if (!child)
		become(run);
	interrupt = await(child, run, &outcome);
	outcome.left_processes = descendants_kill(&outcome.usage);
	if (interrupt)
		supervisor_give_up(interrupt);
	if (launch->error)
		fail("cannot run %s: %s", run->path,
		     launch->error == ENOENT && !access(run->path, F_OK) ?
			     "its interpreter is missing" :
			     strerror(launch->error));
	outcome.usage.cpu_seconds -= launch->usage.cpu_seconds;
	outcome.usage.page_faults -= launch->usage.page_faults;
	return outcome;
}

struct list run_error_lines(void)
{
	off_t start = lseek(errors_fd, 0, SEEK_END) - ERROR_BYTES_KEPT;
	char text[ERROR_BYTES_KEPT + 1] = "";
	struct list lines = { NULL, 0 };

	if (pread(errors_fd, text, ERROR_BYTES_KEPT, start > 0 ? start : 0) < 0)
		err(EXIT_FAILURE, "pread");
	for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n"))
		list_add(&lines, text_printable(line));
	return lines;
}

char *run_describe(const struct outcome *outcome)
{
	int status = outcome->status;

	if (outcome->stopped)
		return xasprintf("ran until --stop-after");
	if (WIFSIGNALED(status))
		return xasprintf("was killed by signal %d (%s)",
				 WTERMSIG(status), strsignal(WTERMSIG(status)));
	return xasprintf("exited with status %d", WEXITSTATUS(status));
}

void run_fail(const char *subject, const struct outcome *outcome,
	      const char *remark)
{
	struct list lines = run_error_lines();

	progress_clear();
	warnx("%s %s%s", subject, run_describe(outcome), remark);
	for (size_t i = 0; i < lines.count; i++)
		fprintf(stderr, "  | %s\n", lines.items[i]);
	exit(EXIT_FAILURE);
}
