// SPDX-License-Identifier: MIT
/*
 * A program with real-time threads whose calls are known exactly. Its first
 * argument names one of the scenes at the end of this file.
 */
#include <err.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "troubled-malloc.h"

static const char *argument;
static void *volatile block;
static sem_t to_main, to_worker;

static void must(long error)
{
	if (error)
		errx(EXIT_FAILURE, "a step failed with %ld", error);
}

/* Twice @count calls. */
static void pairs(int count, size_t size)
{
	for (int i = 0; i < count; i++) {
		void *volatile own = malloc(size);

		free(own);
	}
}

static void set_policy(pthread_t thread, int policy, int priority)
{
	struct sched_param parameters = { .sched_priority = priority };

	must(pthread_setschedparam(thread, policy, &parameters));
}

static void become(const char *name, int policy, int priority)
{
	struct sched_param parameters = { .sched_priority = priority };

	must(prctl(PR_SET_NAME, name, 0UL, 0UL, 0UL));
	must(sched_setscheduler(0, policy, &parameters));
}

static pthread_t start(void *(*function)(void *))
{
	pthread_t thread;

	must(pthread_create(&thread, NULL, function, NULL));
	return thread;
}

static void reap(void)
{
	int status = -1;

	wait(&status);
	must(status);
}

static void fault_and_sleep(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*(volatile char *)page = 1;
	munmap(page, 1);
	usleep(100);
}

/* 80 calls, with 20 faults and 10 sleeps inside and as many between. */
static void troubled_calls(void)
{
	for (int i = 0; i < 10; i++) {
		void *aligned;

		pairs(1, SIZE_NO_TROUBLE);
		fault_and_sleep();
		pairs(1, SIZE_MINOR_FAULT);
		pairs(1, SIZE_SLEEP);
		fault_and_sleep();
		must(posix_memalign(&aligned, 64, SIZE_MINOR_FAULT));
		free(block = aligned);
	}
}

/* The first round, as an ordinary thread, also pages the allocator in. */
static void troubles(void)
{
	pid_t child = fork();

	if (child)
		reap();
	troubled_calls();
	become(child ? "parent" : "child", SCHED_FIFO, 10);
	troubled_calls();
	set_policy(pthread_self(), SCHED_OTHER, 0);
	troubled_calls();
}

static void disk(void)
{
	pairs(1, SIZE_MAJOR_FAULT);
	become("disk", SCHED_FIFO, 10);
	pairs(3, SIZE_MAJOR_FAULT);
}

/* Succeeds if troubled-malloc.c, preloaded, can cause a major fault here. */
static void has_disk(void)
{
	struct rusage before, after;

	pairs(1, SIZE_MAJOR_FAULT);
	getrusage(RUSAGE_SELF, &before);
	pairs(1, SIZE_MAJOR_FAULT);
	getrusage(RUSAGE_SELF, &after);
	must(after.ru_majflt - before.ru_majflt - 1);
}

static void *work_when_told(void *unused)
{
	for (;;) {
		pairs(50, 8);
		sem_post(&to_main);
		sem_wait(&to_worker);
	}
	return unused;
}

/* The worker gets all from outside, its name last, and never exits. */
static void killed(void)
{
	pthread_t worker = start(work_when_told);

	sem_wait(&to_main);
	must(pthread_setname_np(worker, "early"));
	set_policy(worker, SCHED_RR, 20);
	sem_post(&to_worker);
	sem_wait(&to_main);
	must(pthread_setschedprio(worker, 30));
	sem_post(&to_worker);
	sem_wait(&to_main);
	must(pthread_setname_np(worker, argument));
	raise(SIGKILL);
}

static void rename_through_proc(const char *name)
{
	int fd = open("/proc/thread-self/comm", O_WRONLY | O_CLOEXEC);

	must(write(fd, name, strlen(name)) < 0);
	close(fd);
}

static void *work_and_rename(void *unused)
{
	become("early", SCHED_FIFO, 20);
	pairs(1, 8);
	rename_through_proc("thread");
	return unused;
}

static void renamed(void)
{
	pthread_join(start(work_and_rename), NULL);
	become("early", SCHED_FIFO, 10);
	pairs(1, 8);
	rename_through_proc("main");
}

static void *work(void *unused)
{
	become("pool", SCHED_FIFO, 10);
	pairs(5, 8);
	return unused;
}

static void pool(void)
{
	for (long i = atol(argument); i > 0; i--)
		pthread_join(start(work), NULL);
}

/* The first child inherits the policy, and the second has it reset. */
static void forks(void)
{
	for (int i = 0; i < 2; i++) {
		become("forks", SCHED_FIFO | (i ? SCHED_RESET_ON_FORK : 0), 10);
		pairs(1, 8);
		if (!fork()) {
			pairs(10, 8);
			must(prctl(PR_SET_NAME, "child", 0UL, 0UL, 0UL));
			_exit(EXIT_SUCCESS);
		}
		reap();
	}
}

/* Between two rounds of calls, a shell command changes our policy. */
static void promoted(void)
{
	pairs(10, 8);
	must(system(argument));
	usleep(2000);
	pairs(10, 8);
}

static void deadline(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		uint32_t nice, priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} attributes = { .size = sizeof(attributes),
			 .policy = SCHED_DEADLINE,
			 .runtime_ns = 2000000,
			 .deadline_ns = 10000000 };

	pairs(10, 8);
	must(syscall(SYS_sched_setattr, 0, &attributes, 0));
	pairs(10, 8);
}

static void aligned(void)
{
	for (int i = 0; i < 100; i++) {
		void *result;

		free(block = memalign(64, 64));
		free(block = aligned_alloc(64, 64));
		free(block = valloc(64));
		free(block = pvalloc(64));
		must(posix_memalign(&result, 64, SIZE_MINOR_FAULT));
		free(block = result);
	}
}

static const struct scene {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "aligned", aligned },	  { "deadline", deadline },
	{ "disk", disk },	  { "forks", forks },
	{ "has-disk", has_disk }, { "killed", killed },
	{ "pool", pool },	  { "promoted", promoted },
	{ "renamed", renamed },	  { "troubles", troubles },
};

int main(int argc, char **argv)
{
	if (argc < 2)
		return EXIT_FAILURE;
	argument = argv[2];
	sem_init(&to_main, 0, 0);
	sem_init(&to_worker, 0, 0);
	for (size_t i = 0; i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return EXIT_SUCCESS;
		}
	return EXIT_FAILURE;
}
