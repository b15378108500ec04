// SPDX-License-Identifier: MIT
/*
 * Preloaded in front of a contender for --latency: times each call on its way
 * to the next library that defines it. Never present in a timed run.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clock.h"
#include "histogram.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

struct stopwatch {
	uint64_t idle_start;
	uint64_t start;
};

static struct {
	void *(*malloc)(size_t size);
	void *(*calloc)(size_t count, size_t size);
	void *(*realloc)(void *block, size_t size);
	void (*free)(void *block);
} next;

static struct histogram_file *file;
static THREAD_LOCAL struct histogram *lane;

/* False while dlsym() itself allocates, which then copes with a refusal. */
static bool find_next(void)
{
	static bool searching;

	if (next.free)
		return true;
	if (searching)
		return false;
	searching = true;
	next.malloc = dlsym(RTLD_NEXT, "malloc");
	next.calloc = dlsym(RTLD_NEXT, "calloc");
	next.realloc = dlsym(RTLD_NEXT, "realloc");
	next.free = dlsym(RTLD_NEXT, "free");
	return true;
}

static __attribute__((constructor)) void map_file(void)
{
	const char *path = getenv(HISTOGRAM_VARIABLE);
	int saved_errno = errno;
	int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;

	find_next();
	if (fd >= 0) {
		void *mapping = mmap(NULL, sizeof(*file),
				     PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

		if (mapping != MAP_FAILED)
			file = mapping;
		close(fd);
	}
	errno = saved_errno;
}

static void record(struct histogram *histogram, uint64_t ns)
{
	uint64_t max = __atomic_load_n(&histogram->max_ns, __ATOMIC_RELAXED);

	while (ns > max &&
	       !__atomic_compare_exchange_n(&histogram->max_ns, &max, ns, true,
					    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
	__atomic_fetch_add(&histogram->buckets[bucket_of(ns)], 1,
			   __ATOMIC_RELAXED);
}

static inline struct stopwatch stopwatch_start(void)
{
	struct stopwatch watch;

	watch.idle_start = clock_ns();
	watch.start = clock_ns();
	return watch;
}

static inline void stopwatch_stop(struct stopwatch watch, enum call call)
{
	uint64_t end = clock_ns();

	if (!file)
		return;
	if (!lane)
		lane = file->lanes[__atomic_fetch_add(&file->lanes_taken, 1,
						      __ATOMIC_RELAXED) %
				   LANE_COUNT];
	record(&lane[call], end - watch.start);
	record(&lane[CALL_NOTHING], watch.start - watch.idle_start);
}

void *malloc(size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = find_next() ? next.malloc(size) : NULL;

	stopwatch_stop(watch, CALL_MALLOC);
	return block;
}

void *calloc(size_t count, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = find_next() ? next.calloc(count, size) : NULL;

	stopwatch_stop(watch, CALL_CALLOC);
	return block;
}

void *realloc(void *old, size_t size)
{
	struct stopwatch watch = stopwatch_start();
	void *block = find_next() ? next.realloc(old, size) : NULL;

	stopwatch_stop(watch, CALL_REALLOC);
	return block;
}

void free(void *block)
{
	struct stopwatch watch;

	if (!block || !find_next())
		return;
	watch = stopwatch_start();
	next.free(block);
	stopwatch_stop(watch, CALL_FREE);
}
