// SPDX-License-Identifier: MIT
/* Pins and locks the reserve, with all else that calls inside it touch. */
#include "reserve.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "os/image.h"
#include "os/settings.h"
#include "os/system.h"
#include "pages/pages.h"

static int lock_error;
static size_t lock_bytes;

static void lock_range(struct range range)
{
	int error = system_lock(range);

	lock_bytes += range_size(range) + 2 * system_page_size();
	if (error)
		lock_error = error;
}

static void lock_constant(struct range range)
{
	size_t page = system_page_size();

	lock_range(range);
	for (uintptr_t at = round_down(range.start, page); at < range.end;
	     at += page)
		(void)*(volatile char *)at;
}

static void lock_records(struct range range)
{
	lock_range(range);
	system_touch(range);
}

/* The page of a libc function that calls inside the reserve may reach. */
static void lock_code(uintptr_t function)
{
	lock_constant(range_at(function, 2 * KIB));
}

static uint64_t is_pinned(const struct row *row)
{
	return ~is_unpinned(row);
}

static bool stretch_lock(struct range stretch, void *unused)
{
	(void)unused;
	system_advise_huge(stretch, !settings.no_huge_pages);
	lock_range(stretch);
	map_visit_records(stretch, lock_records);
	return true;
}

static bool stretch_populate(struct range stretch, void *unused)
{
	(void)unused;
	system_populate(stretch);
	map_visit_records(stretch, system_touch);
	return true;
}

/* fork() made every page copy-on-write. */
static void reserve_after_fork(void)
{
	stretch_visit(is_pinned, stretch_populate, NULL);
	image_visit(system_touch, NULL);
}

static _Noreturn void reserve_refuse(const char *cause)
{
	tlsf_report("TLSF_RESERVE of %zu bytes %s", settings.reserve, cause);
	_exit(EXIT_BAD_SETTING);
}

/* What was mapped before the constructor is part of the reserve. */
void reserve_start(void)
{
	if (!settings.reserve)
		return;
	if (settings.reserve / system_page_size() >
	    (size_t)sysconf(_SC_PHYS_PAGES))
		reserve_refuse("is more than this machine's memory");
	if (!pages_pin(settings.reserve))
		reserve_refuse("cannot be mapped: see ulimit -v");
	stretch_visit(is_pinned, stretch_lock, NULL);
	image_visit(lock_records, lock_constant);
	lock_code((uintptr_t)memcmp);
	lock_code((uintptr_t)memcpy);
	lock_code((uintptr_t)memmove);
	lock_code((uintptr_t)memset);
	lock_code((uintptr_t)pthread_setspecific);
	lock_code((uintptr_t)__errno_location);
	pthread_atfork(NULL, reserve_after_fork, NULL);
	if (!lock_error)
		return;
	pages_touch_free();
	tlsf_report(
		"cannot lock TLSF_RESERVE in memory (%s), so it is only prefaulted; allow it with \"ulimit -l %zu\", memlock in limits.conf, or CAP_IPC_LOCK",
		strerror(lock_error), lock_bytes / KIB);
}
