// SPDX-License-Identifier: MIT
/*
 * Stands in for the calls that start a thread or set its policy or its name,
 * and tells the roster when they succeed. While that is closed, each only
 * passes its arguments on. A static program cannot have this file, since it
 * would have no second function of each name to pass them to.
 */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <threads.h>

#include "modes.h"
#include "roster.h"

static struct {
	__typeof__(pthread_create) *pthread_create;
	__typeof__(thrd_create) *thrd_create;
	__typeof__(pthread_setschedparam) *pthread_setschedparam;
	__typeof__(sched_setscheduler) *sched_setscheduler;
	__typeof__(pthread_setname_np) *pthread_setname_np;
	__typeof__(prctl) *prctl;
} next;

/*
 * All are looked up at once, before a second thread can exist. Later dlsym()
 * could wait for a thread that is loading a library, or clear a dlerror(). The
 * constructors of other libraries may call in before ours has run.
 */
__attribute__((constructor(102))) static void interpose_start(void)
{
	int saved_errno;

	if (likely(next.prctl))
		return;
	saved_errno = errno;
	next.pthread_create = dlsym(RTLD_NEXT, "pthread_create");
	next.thrd_create = dlsym(RTLD_NEXT, "thrd_create");
	next.pthread_setschedparam = dlsym(RTLD_NEXT, "pthread_setschedparam");
	next.sched_setscheduler = dlsym(RTLD_NEXT, "sched_setscheduler");
	next.pthread_setname_np = dlsym(RTLD_NEXT, "pthread_setname_np");
	next.prctl = dlsym(RTLD_NEXT, "prctl");
	errno = saved_errno;
}

static bool is_watching(void)
{
	interpose_start();
	modes_start_early();
	return roster_is_open();
}

/* Starting threads */

struct launch {
	void *(*routine)(void *argument);
	thrd_start_t c11_routine;
	void *argument;
};

static struct launch *launch_copy(struct launch launch)
{
	struct launch *copy = malloc(sizeof(*copy));

	if (copy)
		*copy = launch;
	return copy;
}

static struct launch launch_arrive(struct launch *copy)
{
	struct launch launch = *copy;

	free(copy);
	roster_note_start();
	return launch;
}

static void *thread_main(void *copy)
{
	struct launch launch = launch_arrive(copy);

	return launch.routine(launch.argument);
}

static int c11_thread_main(void *copy)
{
	struct launch launch = launch_arrive(copy);

	return launch.c11_routine(launch.argument);
}

EXPORT int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
			  void *(*start_routine)(void *), void *arg)
{
	struct launch *launch;
	int error;

	if (!is_watching())
		return next.pthread_create(newthread, attr, start_routine, arg);
	launch = launch_copy((struct launch){ start_routine, NULL, arg });
	if (!launch)
		return EAGAIN;
	error = next.pthread_create(newthread, attr, thread_main, launch);
	if (error)
		free(launch);
	return error;
}

EXPORT int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
	struct launch *launch;
	int result;

	if (!is_watching())
		return next.thrd_create(thr, func, arg);
	launch = launch_copy((struct launch){ NULL, func, arg });
	if (!launch)
		return thrd_nomem;
	result = next.thrd_create(thr, c11_thread_main, launch);
	if (result != thrd_success)
		free(launch);
	return result;
}

/* Policies and names */

EXPORT int pthread_setschedparam(pthread_t target_thread, int policy,
				 const struct sched_param *param)
{
	bool watching = is_watching();
	int error = next.pthread_setschedparam(target_thread, policy, param);

	if (watching && !error)
		roster_note_policy(target_thread, policy);
	return error;
}

EXPORT int sched_setscheduler(pid_t pid, int policy,
			      const struct sched_param *param)
{
	bool watching = is_watching();
	int result = next.sched_setscheduler(pid, policy, param);

	if (watching && result >= 0)
		roster_note_policy_of(pid, policy);
	return result;
}

EXPORT int pthread_setname_np(pthread_t target_thread, const char *name)
{
	bool watching = is_watching();
	int error = next.pthread_setname_np(target_thread, name);

	if (watching && !error)
		roster_note_name(target_thread, name);
	return error;
}

/* Like libc, this passes on four more arguments, however many there were. */
EXPORT int prctl(int option, ...)
{
	unsigned long words[4];
	va_list arguments;
	int result;

	va_start(arguments, option);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = va_arg(arguments, unsigned long);
	va_end(arguments);
	interpose_start();
	result = next.prctl(option, words[0], words[1], words[2], words[3]);
	if (option == PR_SET_NAME && !result && is_watching())
		roster_note_name(pthread_self(), (const char *)words[0]);
	return result;
}
