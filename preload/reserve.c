// SPDX-License-Identifier: MIT
#include "reserve.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "settings.h"
#include "span.h"
#include "start.h"
#include "stats.h"
#include "system.h"

/* Records are made ready for one heap per this much reserve, and some more. */
#define BYTES_PER_HEAP MIB
#define HEAPS_LEAST 16

#define HUGE_PAGE (2 * MIB)

bool reserve_whole;

static int lock_error;
static size_t lock_bytes;

static void lock_constant(struct range range)
{
	size_t page = system_page_size();

	lock_bytes += range_size(range) + 2 * page;
	if (mlock((void *)range.start, range_size(range)))
		lock_error = errno;
	for (uintptr_t at = round_down(range.start, page); at < range.end;
	     at += page)
		(void)*(volatile char *)at;
}

static void lock_writable(struct range range)
{
	lock_bytes += range_size(range) + 2 * system_page_size();
	if (mlock((void *)range.start, range_size(range))) {
		lock_error = errno;
		system_prefault(range);
	}
}

/* The page of a libc function that calls inside the reserve may reach. */
static void lock_code(uintptr_t function)
{
	lock_constant((struct range){ function, function + 2 * KIB });
}

static void reserve_visit(size_t heap_count, void (*visit)(struct range range))
{
	region_visit(true, visit);
	heap_prepare(heap_count, visit);
}

/* fork() made every page copy-on-write. */
static void reserve_after_fork(void)
{
	reserve_visit(0, system_prefault);
	start_visit_image(system_prefault, NULL);
}

static _Noreturn void reserve_refuse(const char *cause)
{
	tlsf_report("TLSF_RESERVE of %zu bytes %s", settings.reserve, cause);
	_exit(EXIT_BAD_SETTING);
}

/* What was mapped before the constructor is part of the reserve. */
static void reserve_map(void)
{
	size_t size = excess(settings.reserve, system_mapped());

	if (settings.reserve / system_page_size() >
	    (size_t)sysconf(_SC_PHYS_PAGES))
		reserve_refuse("is more than this machine's memory");

	/* A region is whole grains, so what is left over makes another. */
	while (size >= UNIT_SIZE) {
		size_t part = region_size_within(size);
		uintptr_t start = (uintptr_t)system_map_blocks(
			part, part >= HUGE_PAGE ? HUGE_PAGE : UNIT_SIZE);

		if (!start ||
		    !region_add((struct range){ start, start + part }, CLEAN))
			reserve_refuse("cannot be mapped: see ulimit -v");
		madvise((void *)start, part, MADV_HUGEPAGE);
		size -= part;
	}
	region_pin_all();
}

void reserve_start(void)
{
	size_t count = HEAPS_LEAST + settings.reserve / BYTES_PER_HEAP;

	if (!settings.reserve)
		return;
	reserve_map();
	reserve_visit(count, lock_writable);
	start_visit_image(lock_writable, lock_constant);
	lock_code((uintptr_t)memcpy);
	lock_code((uintptr_t)memset);
	lock_code((uintptr_t)pthread_setspecific);
	lock_code((uintptr_t)__errno_location);
	for (size_t id = 0; id < HEAPS_MAX && heap_by_id(id); id++) {
		if (!heap_try_lock(heap_by_id(id)))
			continue;
		span_cover(heap_by_id(id), settings.reserve);
		heap_unlock(heap_by_id(id));
	}
	pthread_atfork(NULL, reserve_after_fork, NULL);
	poke(reserve_whole, true);
	if (lock_error)
		tlsf_report(
			"cannot lock TLSF_RESERVE in memory (%s), so it is only prefaulted; allow it with \"ulimit -l %zu\", memlock in limits.conf, or CAP_IPC_LOCK",
			strerror(lock_error), lock_bytes / KIB);
}

void reserve_note_outgrown(void)
{
	if (reserve_is_whole() &&
	    __atomic_exchange_n(&reserve_whole, false, __ATOMIC_RELAXED))
		stats_say_outgrown();
}
