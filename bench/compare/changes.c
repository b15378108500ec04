// SPDX-License-Identifier: MIT
/*
 * Part of the stopwatch module: stands in front of the functions that change a
 * thread's policy, priority or name. A change of policy makes every thread of
 * the command ask for its own again, since the target may be in any process.
 */
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "records.h"

#define SYSCALL_ARGUMENTS 6
#define PRCTL_ARGUMENTS 4

/* Only recent glibcs declare it, and with a type that the others lack. */
int set_attributes(pid_t tid, void *attributes,
		   unsigned int flags) __asm__("sched_setattr");

/* Returns the file for change_end(), as it may be mapped in the meantime. */
static struct histogram_file *change_begin(void)
{
	struct histogram_file *file = records_file;

	next_find();
	if (file)
		__atomic_fetch_add(&file->changes_begun, 1, __ATOMIC_SEQ_CST);
	return file;
}

static void change_end(struct histogram_file *file)
{
	if (file)
		__atomic_fetch_add(&file->changes_ended, 1, __ATOMIC_SEQ_CST);
}

int sched_setscheduler(pid_t tid, int policy,
		       const struct sched_param *parameters)
{
	struct histogram_file *file = change_begin();
	int result = next.sched_setscheduler(tid, policy, parameters);

	change_end(file);
	return result;
}

int sched_setparam(pid_t tid, const struct sched_param *parameters)
{
	struct histogram_file *file = change_begin();
	int result = next.sched_setparam(tid, parameters);

	change_end(file);
	return result;
}

int set_attributes(pid_t tid, void *attributes, unsigned int flags)
{
	struct histogram_file *file = change_begin();
	long result = next.syscall(SYS_sched_setattr, tid, attributes, flags);

	change_end(file);
	return (int)result;
}

int pthread_setschedparam(pthread_t thread, int policy,
			  const struct sched_param *parameters)
{
	struct histogram_file *file = change_begin();
	int error = next.pthread_setschedparam(thread, policy, parameters);

	change_end(file);
	return error;
}

int pthread_setschedprio(pthread_t thread, int priority)
{
	struct histogram_file *file = change_begin();
	int error = next.pthread_setschedprio(thread, priority);

	change_end(file);
	return error;
}

/* glibc tells a thread's id only inside the kernel's name for its CPU clock. */
static pid_t thread_id(pthread_t thread)
{
	clockid_t clock;

	return pthread_getcpuclockid(thread, &clock) ? -1 : ~(clock >> 3);
}

int pthread_setname_np(pthread_t thread, const char *name)
{
	pid_t tid = thread_id(thread);
	int error;

	next_find();
	error = next.pthread_setname_np(thread, name);
	if (!error)
		records_rename(tid, name);
	return error;
}

/* Like libc, these two take as many arguments as any request could have. */
int prctl(int option, ...)
{
	unsigned long word[PRCTL_ARGUMENTS];
	va_list rest;
	int result;

	va_start(rest, option);
	for (int i = 0; i < PRCTL_ARGUMENTS; i++)
		word[i] = va_arg(rest, unsigned long);
	va_end(rest);
	next_find();
	result = next.prctl(option, word[0], word[1], word[2], word[3]);
	if (option == PR_SET_NAME && !result)
		records_update_name();
	return result;
}

/* The usual way to SCHED_DEADLINE, for which libc long had no function. */
long syscall(long number, ...)
{
	struct histogram_file *file = NULL;
	long word[SYSCALL_ARGUMENTS], result;
	va_list rest;

	va_start(rest, number);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		word[i] = va_arg(rest, long);
	va_end(rest);
	next_find();
	if (number == SYS_sched_setattr || number == SYS_sched_setscheduler ||
	    number == SYS_sched_setparam)
		file = change_begin();
	result = next.syscall(number, word[0], word[1], word[2], word[3],
			      word[4], word[5]);
	change_end(file);
	if (number == SYS_prctl && (int)word[0] == PR_SET_NAME && !result)
		records_update_name();
	return result;
}
