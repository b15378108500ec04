// SPDX-License-Identifier: MIT
/* Locks the reserve, with the records and the code that calls in it touch. */
#include "lock.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "blocks/large.h"
#include "os/image.h"
#include "os/settings.h"
#include "os/system.h"
#include "pages/pin.h"
#include "pages/rows.h"

static THREAD_LOCAL struct tally {
	int error;
	size_t bytes;
} tally;

static void lock_range(struct range range)
{
	int error = system_lock(range);

	tally.bytes += range_size(range) + 2 * system_page_size();
	if (error)
		tally.error = error;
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

/* With the advice withdrawn, khugepaged never takes pages away to join them. */
static bool stretch_lock(struct range stretch, void *unused)
{
	(void)unused;
	system_advise_huge(stretch, !settings.no_huge_pages);
	lock_range(stretch);
	if (tally.error)
		pages_touch_free();
	system_advise_huge(stretch, false);
	map_visit_records(stretch, lock_records);
	return true;
}

static void mapping_lock(uintptr_t page, size_t kind, void *unused)
{
	(void)unused;
	if (kind == KIND_MAPPING)
		lock_range(range_at(large_start(page), large_size(page)));
}

int lock_reserve(size_t *bytes)
{
	tally = (struct tally){ 0, 0 };
	stretch_visit(is_pinned, stretch_lock, NULL);
	if (peek(mapping_usage.blocks))
		map_visit_kinds(mapping_lock, NULL);
	image_visit(lock_records, lock_constant);
	lock_code((uintptr_t)memcmp);
	lock_code((uintptr_t)memcpy);
	lock_code((uintptr_t)memset);
	lock_code((uintptr_t)pthread_setspecific);
	lock_code((uintptr_t)__errno_location);
	*bytes = tally.bytes;
	return tally.error;
}

static bool stretch_refresh(struct range stretch, void *unused)
{
	(void)unused;
	if (!system_populate(stretch))
		system_lock(stretch);
	map_visit_records(stretch, system_touch);
	return true;
}

void lock_refresh(void)
{
	stretch_visit(is_pinned, stretch_refresh, NULL);
	image_visit(system_touch, NULL);
}
