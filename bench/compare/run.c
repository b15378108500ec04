// SPDX-License-Identifier: MIT
/* Runs one program to its end, and says how it ended. */
#include "run.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/clock.h"
#include "../common/supervisor.h"
#include "input.h"
#include "progress.h"
#include "transcript.h"

#define GRACE_SECONDS 2
/* A server may have data to save. */
#define SERVER_GRACE_SECONDS 10

static FILE *transcript;

static int open_for_child(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		err(EXIT_FAILURE, "%s", path);
	return fd;
}

void run_begin(struct running *running, const struct run *run)
{
	int null_fd = open_for_child("/dev/null");
	int output_fd = open_for_child(run->output ? run->output : "/dev/null");
	int streams[] = { run->reads_input ? STDIN_FILENO : null_fd, output_fd,
			  STDERR_FILENO };
	struct launch launch = { run->path, run->argv, run->environment,
				 streams, true };
	int error;

	transcript = transcript_renew(transcript);
	if (!run->shows_output)
		streams[STDERR_FILENO] = fileno(transcript);
	/* Many servers tell on standard output why they cannot start. */
	if (run->shows_output || run->is_server)
		streams[STDOUT_FILENO] = streams[STDERR_FILENO];
	input_rewind();
	*running = (struct running){ .run = run, .helper.has_ended = true };
	error = launch_start(&running->command, &launch);
	if (error)
		fail("cannot run %s: %s", run->path,
		     launch_strerror(&launch, error));
	close(output_fd);
	close(null_fd);
}

struct census run_census(const struct running *running)
{
	const struct child *helper = &running->helper;

	return descendants_census(helper->has_ended ? 0 : helper->pid);
}

static void sample_memory(const struct running *running)
{
	struct memory_trace *trace = running->run->trace;
	double bytes = run_census(running).resident_bytes;

	if (!bytes)
		return;
	trace->points = xreallocarray(trace->points, trace->count + 1,
				      sizeof(*trace->points));
	trace->points[trace->count++] =
		(struct memory_point){ clock_seconds() - running->command.began,
				       bytes };
}

static _Noreturn void give_up(int interrupt)
{
	progress_clear();
	supervisor_give_up(interrupt);
}

static int stop(struct running *running)
{
	return launch_stop(&running->command, running->run->is_server ?
						      SERVER_GRACE_SECONDS :
						      GRACE_SECONDS);
}

void run_sleep(struct running *running, double deadline)
{
	const struct memory_trace *trace = running->run->trace;
	double seconds = deadline - clock_seconds();
	int interrupt;

	if (trace)
		seconds = fmin(seconds, trace->interval);
	interrupt = supervisor_wait(seconds).signal_number;
	launch_reap(&running->command, &running->helper);
	if (interrupt) {
		stop(running);
		give_up(interrupt);
	}
	if (trace)
		sample_memory(running);
}

struct outcome run_end(struct running *running, bool gently)
{
	struct child *command = &running->command;
	struct outcome outcome = { .transcript = transcript };
	int interrupt = gently ? stop(running) : 0;

	if (interrupt)
		give_up(interrupt);
	outcome.left_processes = descendants_kill(&command->usage);
	outcome.status = command->status;
	/* A daemon is an orphan, and so is a server whose shell was stopped. */
	if (running->run->is_server && command->orphan_crash)
		outcome.status = command->orphan_crash;
	outcome.was_killed = command->was_killed;
	outcome.wall_seconds = command->wall_seconds;
	outcome.usage = command->usage;
	return outcome;
}

struct outcome run_program(const struct run *run)
{
	double deadline = INFINITY;
	struct running running;
	struct outcome outcome;
	bool is_overdue;

	run_begin(&running, run);
	if (run->stop_after)
		deadline = running.command.began + run->stop_after;
	while (!running.command.has_ended && clock_seconds() < deadline)
		run_sleep(&running, deadline);
	is_overdue = !running.command.has_ended;
	outcome = run_end(&running, is_overdue);
	outcome.stopped = is_overdue;
	return outcome;
}

struct outcome run_shell(char *command, double stop_after)
{
	static char shell[] = "/bin/sh", flag[] = "-c";
	char *argv[] = { shell, flag, command, NULL };
	struct run run = { .path = shell,
			   .argv = argv,
			   .environment = environ,
			   .stop_after = stop_after };

	return run_program(&run);
}

struct list run_error_lines(void)
{
	return transcript_tail(transcript);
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
	progress_clear();
	warnx("%s %s%s", subject, run_describe(outcome), remark);
	transcript_quote(transcript);
	exit(EXIT_FAILURE);
}
