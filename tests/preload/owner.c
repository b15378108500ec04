// SPDX-License-Identifier: MIT
/* Asks for pools and policies, and listens for the breaches of owners. */
#include <sys/syscall.h>
#include <tlsf/malloc.h>

#include "owner.h"
#include "process.h"

/* They are in the preload, which this program is not linked with. */
#pragma weak tlsf_set_breach_hook
#pragma weak tlsf_thread_reserve

_Thread_local struct pool_breaches pool_breaches;

static void note_breach(enum tlsf_breach kind, size_t size)
{
	if (kind != TLSF_BREACH_THREAD_RESERVE)
		return;
	pool_breaches.count++;
	pool_breaches.last_size = size;
}

void count_pool_breaches(void)
{
	tlsf_set_breach_hook(note_breach);
}

void allow_breach_line(void)
{
	expect(dup2(STDOUT_FILENO, STDERR_FILENO) >= 0);
}

bool own_a_pool(size_t size)
{
	count_pool_breaches();
	errno = EDOM;
	if (tlsf_thread_reserve(size)) {
		expect(errno == EPERM || errno == ENOMEM || errno == EAGAIN);
		return false;
	}
	expect(errno == EDOM);
	return true;
}

/* The preload does not see the bare system call, and so gives no pool. */
static void *try_real_time(void *allowed)
{
	struct sched_param lowest = { .sched_priority = 1 };

	*(bool *)allowed =
		!syscall(SYS_sched_setscheduler, 0, SCHED_FIFO, &lowest);
	return NULL;
}

void need_real_time(void)
{
	bool allowed;

	thread_finish(thread_start(try_real_time, &allowed));
	if (!allowed)
		skip("SCHED_FIFO is refused");
}

void set_policy(pthread_t thread, int policy)
{
	struct sched_param lowest = { .sched_priority =
					      sched_get_priority_min(policy) };

	expect(!pthread_setschedparam(thread, policy, &lowest));
}
