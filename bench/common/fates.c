// SPDX-License-Identifier: MIT
/*
 * The part of the witness that reports how processes end. A crash is seen in
 * two ways, since each misses some:
 *
 * - The parent's wait() returns it, unless the parent ignores SIGCHLD.
 * - A handler stands in for the default action of each signal of a crash,
 *   reports, and then takes that action. The program is told that the default
 *   is in force, and a handler of its own replaces ours as it would that.
 */

/* The wrappers must have libc's plain names, which this would redirect. */
#undef _TIME_BITS

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "witness.h"

static struct {
	__typeof__(sigaction) *sigaction;
	__typeof__(signal) *signal, *sysv_signal;
	__typeof__(wait4) *wait4;
	__typeof__(waitid) *waitid;
} next;

/* NULL if fates are not asked for, and the wrappers only pass calls on. */
static const char *program;

/* Another library's constructor may call a wrapper before this has run. */
static __attribute__((constructor)) void find_next(void)
{
	if (next.waitid)
		return;
	next.sigaction = dlsym(RTLD_NEXT, "sigaction");
	next.signal = dlsym(RTLD_NEXT, "signal");
	next.sysv_signal = dlsym(RTLD_NEXT, "__sysv_signal");
	next.wait4 = dlsym(RTLD_NEXT, "wait4");
	next.waitid = dlsym(RTLD_NEXT, "waitid");
}

static void report(enum witness_event event, pid_t pid, int number)
{
	int saved_errno = errno, cancel_state;
	char text[16];

	/* A cancellation in here would lose the result of a wait. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	snprintf(text, sizeof(text), "%d", number);
	witness_report(event, pid, program, text);
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
}

static bool is_crash(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGABRT ||
	       number == SIGILL || number == SIGFPE || number == SIGTRAP ||
	       number == SIGSYS;
}

/* The signal stays blocked until this returns, so a core shows the fault. */
static void report_and_die(int number)
{
	report(WITNESS_CRASHED, getpid(), number);
	next.signal(number, SIG_DFL);
	raise(number);
}

/* Looks at the action that a signal has now, which may have just changed. */
static void review(int number)
{
	static const struct sigaction stand_in = { .sa_handler =
							   report_and_die };
	struct sigaction now;

	if (!program || (number != SIGCHLD && !is_crash(number)) ||
	    next.sigaction(number, NULL, &now))
		return;
	if (number != SIGCHLD && now.sa_handler == SIG_DFL)
		next.sigaction(number, &stand_in, NULL);
	if (number == SIGCHLD &&
	    (now.sa_handler == SIG_IGN || (now.sa_flags & SA_NOCLDWAIT)))
		report(WITNESS_NO_WAITING, getpid(), 0);
}

static void report_birth(void)
{
	report(WITNESS_CHILD_OF, getpid(), getppid());
	review(SIGCHLD);
}

void fates_watch(const char *own_program)
{
	find_next();
	program = own_program;
	for (int number = 1; number < NSIG; number++)
		if (is_crash(number))
			review(number);
	report_birth();
	pthread_atfork(NULL, NULL, report_birth);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	find_next();
	if (next.sigaction(number, action, old))
		return -1;
	if (old && old->sa_handler == report_and_die)
		*old = (struct sigaction){ .sa_handler = SIG_DFL };
	if (action)
		review(number);
	return 0;
}

static sighandler_t after_signal(int number, sighandler_t old)
{
	review(number);
	return old == report_and_die ? SIG_DFL : old;
}

sighandler_t signal(int number, sighandler_t handler)
{
	find_next();
	return after_signal(number, next.signal(number, handler));
}

/* What signal() is in a program that is compiled as strict ISO C. */
sighandler_t __sysv_signal(int number, sighandler_t handler)
{
	find_next();
	return after_signal(number, next.sysv_signal(number, handler));
}

/* @number is the signal that killed it, or 0. */
static void report_end(pid_t pid, int number)
{
	if (!program)
		return;
	report(WITNESS_WAITED_FOR, pid, 0);
	if (is_crash(number))
		report(WITNESS_CRASHED, pid, number);
}

pid_t wait4(pid_t which, int *status, int options, struct rusage *usage)
{
	int own_status;
	pid_t pid;

	find_next();
	if (!status)
		status = &own_status;
	pid = next.wait4(which, status, options, usage);
	if (pid > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))
		report_end(pid, WIFSIGNALED(*status) ? WTERMSIG(*status) : 0);
	return pid;
}

pid_t wait3(int *status, int options, struct rusage *usage)
{
	return wait4(-1, status, options, usage);
}

pid_t waitpid(pid_t which, int *status, int options)
{
	return wait4(which, status, options, NULL);
}

pid_t wait(int *status)
{
	return wait4(-1, status, 0, NULL);
}

int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
	siginfo_t own_info;

	find_next();
	if (!info)
		info = &own_info;
	if (next.waitid(type, id, info, options))
		return -1;
	if (info->si_code == CLD_EXITED)
		report_end(info->si_pid, 0);
	if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
		report_end(info->si_pid, info->si_status);
	return 0;
}
