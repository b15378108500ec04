// SPDX-License-Identifier: MIT
/* Runs one program to its end, and keeps what it wrote to standard error. */
#include "run.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/clock.h"
#include "../common/launch.h"
#include "../common/scratch.h"
#include "../common/supervisor.h"
#include "../common/text.h"
#include "input.h"
#include "progress.h"

#define GRACE_SECONDS 2
#define ERROR_BYTES_KEPT 1000

static int null_fd, errors_fd;

static void set_up(void)
{
	char *errors = scratch_file();

	null_fd = open("/dev/null", O_RDWR | O_CLOEXEC);
	errors_fd = open(errors, O_RDWR | O_APPEND | O_CLOEXEC);
	if (null_fd < 0 || errors_fd < 0)
		err(EXIT_FAILURE, "cannot set up a run");
	free(errors);
}

static void start(struct child *child, const struct run *run)
{
	int streams[] = { run->reads_input ? STDIN_FILENO : null_fd,
			  run->shows_output ? STDERR_FILENO : null_fd,
			  run->shows_output ? STDERR_FILENO : errors_fd };
	struct launch launch = { run->path, run->argv, run->environment,
				 streams, true };
	int error;

	if (run->output)
		streams[STDOUT_FILENO] =
			open(run->output, O_WRONLY | O_CLOEXEC);
	error = launch_start(child, &launch);
	if (error)
		fail("cannot run %s: %s", run->path,
		     launch_strerror(&launch, error));
	if (run->output)
		close(streams[STDOUT_FILENO]);
}

static void trace_sample(struct memory_trace *trace, double seconds)
{
	double bytes = descendants_census(0).resident_bytes;

	if (!bytes)
		return;
	trace->points = xreallocarray(trace->points, trace->count + 1,
				      sizeof(*trace->points));
	trace->points[trace->count++] = (struct memory_point){ seconds, bytes };
}

struct outcome run_program(const struct run *run)
{
	double longest_sleep = run->trace ? run->trace->interval : INFINITY;
	double deadline = INFINITY;
	struct outcome outcome = { 0 };
	struct child child;
	int interrupt = 0;

	if (!errors_fd)
		set_up();
	if (ftruncate(errors_fd, 0))
		err(EXIT_FAILURE, "ftruncate");
	input_rewind();
	start(&child, run);
	if (run->stop_after)
		deadline = child.began + run->stop_after;
	while (!child.has_ended && !interrupt && clock_seconds() < deadline) {
		double left = deadline - clock_seconds();

		interrupt = supervisor_wait(fmin(longest_sleep, left))
				    .signal_number;
		launch_reap(&child, NULL);
		if (run->trace)
			trace_sample(run->trace, clock_seconds() - child.began);
	}
	outcome.stopped = !child.has_ended;
	if (outcome.stopped) {
		int another = launch_stop(&child, GRACE_SECONDS);

		interrupt = interrupt ? interrupt : another;
	}
	outcome.left_processes = descendants_kill(&child.usage);
	if (interrupt) {
		progress_clear();
		supervisor_give_up(interrupt);
	}
	outcome.status = child.status;
	outcome.wall_seconds = child.wall_seconds;
	outcome.usage = child.usage;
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
