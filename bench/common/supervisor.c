// SPDX-License-Identifier: MIT
/* Takes the signals that would end a tool, and adopts orphans. */
#include "supervisor.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clock.h"
#include "descendants.h"
#include "scratch.h"

#define LONGEST_SLEEP_SECONDS 3600
/*
 * One Ctrl-C reaches a worker twice, directly and through the first process.
 * So that process does the counting, and passes on later ones as this signal.
 */
#define REPEATED_INTERRUPT SIGRTMIN

static sigset_t awaited_signals, original_mask;

static void await_unless_ignored(int signal_number)
{
	struct sigaction action;

	if (!sigaction(signal_number, NULL, &action) &&
	    action.sa_handler != SIG_IGN)
		sigaddset(&awaited_signals, signal_number);
}

static void block_signals(bool for_worker)
{
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&awaited_signals);
	sigaddset(&awaited_signals, SIGCHLD);
	await_unless_ignored(SIGHUP);
	await_unless_ignored(SIGINT);
	await_unless_ignored(SIGQUIT);
	await_unless_ignored(SIGTERM);
	if (for_worker) {
		await_unless_ignored(SIGPIPE);
		/* This is how it learns that the first process was killed. */
		sigaddset(&awaited_signals, SIGTERM);
		sigaddset(&awaited_signals, REPEATED_INTERRUPT);
	}
	sigprocmask(SIG_BLOCK, &awaited_signals, &original_mask);
}

void supervisor_release_signals(void)
{
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

/* A shell leaves its loop only if the command died of the Ctrl-C. */
static _Noreturn void die_of(int signal_number)
{
	/* Raised first, it is delivered ahead of others that are pending. */
	raise(signal_number);
	supervisor_release_signals();
	_exit(128 + signal_number);
}

static _Noreturn void follow(pid_t worker)
{
	int status, interrupts = 0;

	while (waitpid(worker, &status, WNOHANG) != worker) {
		int signal_number = sigwaitinfo(&awaited_signals, NULL);

		if (signal_number == SIGINT && interrupts++)
			signal_number = REPEATED_INTERRUPT;
		if (signal_number > 0 && signal_number != SIGCHLD)
			kill(worker, signal_number);
	}
	if (WIFSIGNALED(status))
		die_of(WTERMSIG(status));
	_exit(WEXITSTATUS(status));
}

void supervisor_start(void)
{
	block_signals(false);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void leave_nothing_running(void)
{
	struct usage unused = { 0 };

	descendants_kill(&unused);
}

void supervisor_start_worker(void)
{
	pid_t worker;

	block_signals(true);
	worker = fork();
	if (worker < 0)
		err(EXIT_FAILURE, "fork");
	if (worker)
		follow(worker);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) ||
	    prctl(PR_SET_CHILD_SUBREAPER, 1) || atexit(leave_nothing_running))
		err(EXIT_FAILURE, "cannot supervise");
}

struct interrupt supervisor_wait(double seconds)
{
	double bounded = fmin(fmax(seconds, 0), LONGEST_SLEEP_SECONDS);
	struct timespec timeout = {
		.tv_sec = (time_t)bounded,
		.tv_nsec = (long)(fmod(bounded, 1) * NS_PER_SECOND),
	};
	siginfo_t info;
	int signal_number = sigtimedwait(&awaited_signals, &info, &timeout);

	if (signal_number < 0 || signal_number == SIGCHLD)
		return (struct interrupt){ 0 };
	if (signal_number == REPEATED_INTERRUPT)
		return (struct interrupt){ SIGINT, false, true };
	return (struct interrupt){ signal_number, info.si_code == SI_KERNEL,
				   false };
}

void supervisor_give_up(int signal_number)
{
	scratch_remove();
	die_of(signal_number);
}
