// SPDX-License-Identifier: MIT
/* Which threads TLSF_THREAD_RESERVE gives a pool to, and of what size. */
#include <sys/prctl.h>
#include <threads.h>

#include "blocks.h"
#include "bystander.h"
#include "owner.h"
#include "process.h"

#define BY_POLICY .settings = { THREAD_RESERVE("256K") }
#define BY_NAME .settings = { THREAD_RESERVE("control:256K,audio:1M") }

#define NO_POOL 0

static pthread_t other;
static pid_t other_id;

/* Returns the smallest power of two that is a breach, or NO_POOL. */
static size_t pool_size(void)
{
	unsigned int before = pool_breaches.count;

	for (size_t size = 64 * KIB; size <= 4 * MIB; size *= 2) {
		free(take(size + size / 4));
		if (pool_breaches.count != before)
			return size;
	}
	return NO_POOL;
}

static void expect_no_pool(void)
{
	expect(pool_size() == NO_POOL);
}

static void expect_small_pool(void)
{
	expect(pool_size() == 256 * KIB);
}

static void expect_large_pool(void)
{
	expect(pool_size() == MIB);
}

static void introduce(void)
{
	other = pthread_self();
	other_id = gettid();
	expect_no_pool();
}

static void start(void)
{
	allow_breach_line();
	count_pool_breaches();
	bystander_start();
	bystander_do(introduce);
}

static void start_real_time(void)
{
	need_real_time();
	start();
}

static void *report_pool_size(void *unused)
{
	(void)unused;
	return (void *)pool_size();
}

static size_t pool_size_of_new_thread(void)
{
	return (size_t)thread_finish(thread_start(report_pool_size, NULL));
}

static size_t pool_size_with_policy(int policy)
{
	struct sched_param lowest = { .sched_priority =
					      sched_get_priority_min(policy) };
	pthread_attr_t attributes;
	pthread_t thread;

	expect(!pthread_attr_init(&attributes));
	expect(!pthread_attr_setinheritsched(&attributes,
					     PTHREAD_EXPLICIT_SCHED));
	expect(!pthread_attr_setschedpolicy(&attributes, policy));
	expect(!pthread_attr_setschedparam(&attributes, &lowest));
	expect(!pthread_create(&thread, &attributes, report_pool_size, NULL));
	pthread_attr_destroy(&attributes);
	return (size_t)thread_finish(thread);
}

/* By policy */

CASE(real_time_attributes_give_a_pool, BY_POLICY)
{
	start_real_time();
	expect(pool_size_with_policy(SCHED_FIFO) == 256 * KIB);
	expect(pool_size_with_policy(SCHED_RR) == 256 * KIB);
	expect(pool_size_with_policy(SCHED_OTHER) == NO_POOL);
	expect_no_pool();
}

static int report_pool_size_in_c11(void *unused)
{
	(void)unused;
	return (int)pool_size();
}

CASE(an_inherited_policy_gives_a_pool, BY_POLICY)
{
	thrd_t thread;
	int size;

	start_real_time();
	expect(pool_size_of_new_thread() == NO_POOL);
	set_policy(pthread_self(), SCHED_FIFO);
	expect(pool_size_of_new_thread() == 256 * KIB);
	expect(thrd_create(&thread, report_pool_size_in_c11, NULL) ==
	       thrd_success);
	expect(thrd_join(thread, &size) == thrd_success && size == 256 * KIB);
}

CASE(a_thread_that_promotes_itself_gets_a_pool, BY_POLICY)
{
	start_real_time();
	set_policy(pthread_self(), SCHED_RR);
	expect_small_pool();
	bystander_do(expect_no_pool);
}

CASE(a_thread_that_another_promotes_gets_a_pool, BY_POLICY)
{
	start_real_time();
	set_policy(other, SCHED_FIFO);
	bystander_do(expect_small_pool);
	expect_no_pool();
}

CASE(sched_setscheduler_gives_a_pool, BY_POLICY)
{
	struct sched_param lowest = { .sched_priority = 1 };

	start_real_time();
	expect(!sched_setscheduler(other_id, SCHED_FIFO, &lowest));
	bystander_do(expect_small_pool);
	expect_no_pool();
	expect(!sched_setscheduler(0, SCHED_RR | SCHED_RESET_ON_FORK, &lowest));
	expect_small_pool();
	expect(pool_size_of_new_thread() == NO_POOL);
}

CASE(a_refused_or_ordinary_policy_gives_no_pool, BY_POLICY)
{
	struct sched_param too_high = { .sched_priority = 1000 };

	start();
	expect(pthread_setschedparam(other, SCHED_FIFO, &too_high));
	expect(sched_setscheduler(other_id, SCHED_FIFO, &too_high) == -1);
	set_policy(other, SCHED_OTHER);
	bystander_do(expect_no_pool);
}

/* By name */

CASE(a_thread_that_names_itself_gets_a_pool, BY_NAME)
{
	start();
	expect(!pthread_setname_np(pthread_self(), "controller"));
	expect_no_pool();
	expect(!pthread_setname_np(pthread_self(), "control"));
	expect_small_pool();
	bystander_do(expect_no_pool);

	/* It only inherits the name. */
	expect(pool_size_of_new_thread() == NO_POOL);
}

CASE(a_thread_that_another_names_gets_a_pool, BY_NAME)
{
	start();
	expect(!pthread_setname_np(other, "audio"));
	bystander_do(expect_large_pool);
	expect_no_pool();
}

CASE(a_name_from_prctl_gives_a_pool, BY_NAME)
{
	char name[16];

	start();
	expect(!prctl(PR_SET_NAME, "audio"));
	expect_large_pool();
	expect(!prctl(PR_GET_NAME, name) && !strcmp(name, "audio"));
}

CASE(names_alone_give_other_real_time_threads_no_pool, BY_NAME)
{
	start_real_time();
	expect(pool_size_with_policy(SCHED_FIFO) == NO_POOL);
}

CASE(a_name_overrides_the_size_for_real_time_threads,
     .settings = { THREAD_RESERVE("256K,audio:1M"),
		   THREAD_RESERVE("audio:1M,256K") })
{
	void *older;

	start_real_time();
	expect(!pthread_setname_np(other, "audio"));
	set_policy(other, SCHED_FIFO);
	bystander_do(expect_large_pool);

	set_policy(pthread_self(), SCHED_FIFO);
	expect_small_pool();
	older = take(KIB);
	expect(!pthread_setname_np(pthread_self(), "audio"));
	expect_large_pool();
	free(older);
}

CASE(the_call_enlarges_a_pool_and_never_shrinks_it, BY_NAME)
{
	start();
	expect(!pthread_setname_np(pthread_self(), "control"));
	own_a_pool(MIB);
	expect_large_pool();
	own_a_pool(64 * KIB);
	expect_large_pool();
}
