// SPDX-License-Identifier: MIT
/*
 * Starts programs so that their figures are theirs alone. The child reads the
 * clock and its own usage as the last thing before exec, so fork and set-up are
 * left out. It comes from fork() and not posix_spawn(), because the kernel
 * starts a process's peak RSS at that of the address space that exec replaced:
 * after vfork that is all of ours, after fork only our few private pages and
 * the code that the child touches, which is less than any dynamic program
 * needs.
 */
#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "supervisor.h"

/* Written by the child, in memory that it shares with us. */
struct threshold {
	double time;
	struct usage usage;
	int error;
};

static _Noreturn void become(const struct launch *launch,
			     struct threshold *threshold)
{
	if (launch->detached) {
		setsid();
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	}
	for (int fd = 0; launch->streams && fd <= STDERR_FILENO; fd++)
		dup2(launch->streams[fd], fd);
	supervisor_release_signals();
	threshold->usage = usage_of_self();
	threshold->time = clock_seconds();
	execvpe(launch->path, launch->argv, launch->environment);
	threshold->error = errno;
	_exit(EXIT_FAILURE);
}

/* The pipe carries nothing. It closes when the child execs or exits. */
static pid_t fork_and_await_exec(const struct launch *launch,
				 struct threshold *threshold)
{
	int ends[2];
	pid_t pid;
	char byte;

	if (pipe2(ends, O_CLOEXEC)) {
		threshold->error = errno;
		return -1;
	}
	pid = fork();
	if (!pid)
		become(launch, threshold);
	if (pid < 0)
		threshold->error = errno;
	close(ends[1]);
	while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
		;
	close(ends[0]);
	return pid;
}

int launch_start(struct child *child, const struct launch *launch)
{
	struct threshold *threshold =
		mmap(NULL, sizeof(*threshold), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int error;

	*child = (struct child){ 0 };
	if (threshold == MAP_FAILED)
		return errno;
	threshold->time = clock_seconds();
	child->pid = fork_and_await_exec(launch, threshold);
	child->began = threshold->time;
	child->usage.cpu_seconds = -threshold->usage.cpu_seconds;
	child->usage.page_faults = -threshold->usage.page_faults;
	error = threshold->error;
	munmap(threshold, sizeof(*threshold));
	return error;
}

const char *launch_strerror(const struct launch *launch, int error)
{
	if (error == ENOENT && !access(launch->path, F_OK))
		return "its interpreter is missing";
	return strerror(error);
}

static bool is_running_as(const struct child *child, pid_t pid)
{
	return child && !child->has_ended && child->pid == pid;
}

/* Whether it died of a signal that is not a usual way to dismiss a process. */
static bool is_crash(int status)
{
	int number = WTERMSIG(status);

	return WIFSIGNALED(status) && number != SIGTERM && number != SIGKILL &&
	       number != SIGINT && number != SIGHUP && number != SIGPIPE;
}

bool launch_reap(struct child *command, struct child *helper)
{
	struct usage used;
	int status;
	pid_t pid;

	while ((pid = descendants_reap(&status, &used)) > 0) {
		struct child *child =
			is_running_as(helper, pid) ? helper : command;

		usage_add(&child->usage, &used);
		if (is_running_as(child, pid)) {
			child->has_ended = true;
			child->status = status;
			child->wall_seconds = clock_seconds() - child->began;
		} else {
			child->last_orphan = status;
			if (is_crash(status))
				child->orphan_crash = status;
		}
	}
	return !pid;
}

bool launch_relay(const struct child *command, double seconds)
{
	struct interrupt interrupt = supervisor_wait(seconds);

	if (interrupt.signal_number && !interrupt.from_terminal &&
	    !command->has_ended)
		kill(command->pid, interrupt.signal_number);
	return interrupt.signal_number;
}

int launch_stop(struct child *command, double grace_seconds)
{
	double deadline = clock_seconds() + grace_seconds;
	struct usage so_far = command->usage;
	int interrupt = 0;

	/* A child whose parent ignores SIGCHLD takes its figures with it. */
	descendants_add_usage(&so_far);
	descendants_terminate(command->pid);
	while (launch_reap(command, NULL) && clock_seconds() < deadline) {
		struct interrupt arrived =
			supervisor_wait(deadline - clock_seconds());

		if (arrived.signal_number)
			interrupt = arrived.signal_number;
		if (arrived.is_repeated)
			break;
	}
	command->was_killed = descendants_kill(&command->usage);
	usage_raise(&command->usage, &so_far);
	if (!command->has_ended) {
		command->has_ended = true;
		command->status = SIGKILL;
		command->wall_seconds = clock_seconds() - command->began;
	}
	return interrupt;
}
