// SPDX-License-Identifier: MIT
/* Locks the reserve, with the records and the code that calls in it touch. */
#include "lock.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "blocks/large.h"
#include "os/image.h"
#include "os/output.h"
#include "os/settings.h"
#include "os/system.h"
#include "pages/pin.h"
#include "pages/rows.h"

static THREAD_LOCAL struct reserve_result tally;

static void lock_range(struct range range)
{
	int error = system_lock(range);

	tally.lock_bytes += range_size(range) + 2 * system_page_size();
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
static void lock_blocks(struct range range)
{
	system_advise_huge(range, !settings.no_huge_pages);
	lock_range(range);
	system_advise_huge(range, false);
	map_visit_records(range, lock_records);
}

static bool stretch_lock(struct range stretch, void *unused)
{
	(void)unused;
	lock_blocks(stretch);
	return true;
}

static void mapping_lock(uintptr_t page, size_t kind, void *unused)
{
	(void)unused;
	if (kind == KIND_MAPPING)
		lock_range(range_at(large_start(page), large_size(page)));
}

static void lock_allocator(void)
{
	image_visit(lock_records, lock_constant);
	lock_code((uintptr_t)memcmp);
	lock_code((uintptr_t)memcpy);
	lock_code((uintptr_t)memset);
	lock_code((uintptr_t)pthread_setspecific);
	lock_code((uintptr_t)__errno_location);
}

struct reserve_result lock_reserve(void)
{
	tally = (struct reserve_result){ .in_effect = true };
	stretch_visit(is_pinned, stretch_lock, NULL);
	if (tally.error)
		pages_touch_free();
	if (peek(mapping_usage.blocks))
		map_visit_kinds(mapping_lock, NULL);
	lock_allocator();
	return tally;
}

/*
 * The allocator comes first, since a pool that is refused leaves room for it.
 */
struct reserve_result lock_own_pool(struct range pool, struct range record)
{
	tally = (struct reserve_result){ .in_effect = true };
	lock_allocator();
	lock_records(record);
	lock_blocks(pool);
	return tally;
}

/* Advising setcap would be wrong: it makes the loader ignore a preload. */
void lock_say_if_refused(const char *setting, struct reserve_result result)
{
	static bool said;

	if (!result.error || __atomic_exchange_n(&said, true, __ATOMIC_RELAXED))
		return;
	output_notice(
		"cannot lock %s in memory (%s), so it is only prefaulted; allow it with \"ulimit -l %zu\", memlock in limits.conf, or an ambient CAP_IPC_LOCK (AmbientCapabilities= in systemd)",
		setting, strerrordesc_np(result.error),
		result.lock_bytes / KIB);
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

void lock_refresh_own_pool(struct range pool, struct range record)
{
	stretch_refresh(pool, NULL);
	system_touch(record);
	image_visit(system_touch, NULL);
}
