/* SPDX-License-Identifier: MIT */
/* The functions that the stopwatch module stands in front of. */
#ifndef COMPARE_NEXT_H
#define COMPARE_NEXT_H

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* Exported, a name of ours could take the place of one in the command. */
#define HIDDEN __attribute__((visibility("hidden")))

struct next_functions {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	void (*free)(void *block);
	void *(*memalign)(size_t alignment, size_t size);
	void *(*aligned_alloc)(size_t alignment, size_t size);
	int (*posix_memalign)(void **block, size_t alignment, size_t size);
	void *(*valloc)(size_t size);
	void *(*pvalloc)(size_t size);

	int (*sched_setscheduler)(pid_t tid, int policy,
				  const struct sched_param *parameters);
	int (*sched_setparam)(pid_t tid, const struct sched_param *parameters);
	int (*pthread_setschedparam)(pthread_t thread, int policy,
				     const struct sched_param *parameters);
	int (*pthread_setschedprio)(pthread_t thread, int priority);
	int (*pthread_setname_np)(pthread_t thread, const char *name);
	int (*prctl)(int option, ...);
	long (*syscall)(long number, ...);

	bool found;
};

extern HIDDEN struct next_functions next;

HIDDEN bool next_search(void);

/* False while dlsym() itself allocates, which then copes with a refusal. */
static inline bool next_find(void)
{
	return next.found || next_search();
}

#endif
