// SPDX-License-Identifier: MIT
#include "supervisor.h"

#include <err.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/scratch.h"
#include "clock.h"
#include "progress.h"

#define LONGEST_SLEEP_SECONDS 3600

static sigset_t awaited_signals, original_mask;

static void block_signals(void)
{
	static const int unless_ignored[] = { SIGHUP, SIGINT, SIGPIPE,
					      SIGQUIT };
	struct sigaction action;

	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&awaited_signals);
	sigaddset(&awaited_signals, SIGCHLD);
	sigaddset(&awaited_signals, SIGTERM);
	for (size_t i = 0; i < sizeof(unless_ignored) / sizeof(int); i++)
		if (!sigaction(unless_ignored[i], NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&awaited_signals, unless_ignored[i]);
	sigprocmask(SIG_BLOCK, &awaited_signals, &original_mask);
}

void supervisor_release_signals(void)
{
	sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

/* A shell leaves its loop only if the command died of the Ctrl-C. */
static _Noreturn void die_of(int signal_number)
{
	supervisor_release_signals();
	raise(signal_number);
	_exit(128 + signal_number);
}

static _Noreturn void follow(pid_t worker)
{
	int status;

	while (waitpid(worker, &status, WNOHANG) != worker) {
		int signal_number = sigwaitinfo(&awaited_signals, NULL);

		if (signal_number > 0 && signal_number != SIGCHLD)
			kill(worker, signal_number);
	}
	if (WIFSIGNALED(status))
		die_of(WTERMSIG(status));
	_exit(WEXITSTATUS(status));
}

void supervisor_start(void)
{
	pid_t worker;

	block_signals();
	worker = fork();
	if (worker < 0)
		err(EXIT_FAILURE, "fork");
	if (worker)
		follow(worker);
	if (prctl(PR_SET_PDEATHSIG, SIGTERM) ||
	    prctl(PR_SET_CHILD_SUBREAPER, 1))
		err(EXIT_FAILURE, "prctl");
}

int supervisor_wait(double seconds)
{
	double bounded = fmin(fmax(seconds, 0), LONGEST_SLEEP_SECONDS);
	struct timespec timeout = {
		.tv_sec = (time_t)bounded,
		.tv_nsec = (long)(fmod(bounded, 1) * NS_PER_SECOND),
	};
	int signal_number = sigtimedwait(&awaited_signals, NULL, &timeout);

	return signal_number < 0 || signal_number == SIGCHLD ? 0 :
							       signal_number;
}

void supervisor_give_up(int signal_number)
{
	progress_clear();
	scratch_remove();
	die_of(signal_number);
}
