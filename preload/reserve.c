// SPDX-License-Identifier: MIT
/* Makes and enlarges the reserve, and sees it through a fork. */
#include "reserve.h"

#include <errno.h>
#include <pthread.h>

#include "os/breach.h"
#include "os/output.h"
#include "os/system.h"
#include "pages/pin.h"
#include "pages/resident.h"
#include "pages/unused.h"
#include "thread/thread.h"

size_t reserve_slumber;

static size_t growths_before;

size_t reserve_growths(void)
{
	return peek(system_usage.growths) - peek(growths_before);
}

/*
 * What is mapped already is part of it, but for blocks with their own mapping.
 */
static bool reserve_map(size_t size)
{
	size_t growths = peek(settings.reserve) ? reserve_growths() : 0;
	size_t limit = peek(settings.limit);
	bool pinned;

	if (!system_has_memory(size))
		return false;
	poke(settings.limit, 0);
	pinned = pages_pin(size);
	poke(settings.limit, limit);
	poke(growths_before, peek(system_usage.growths) - growths);
	if (!pinned)
		resident_purge_all(SIZE_MAX);
	return pinned;
}

struct reserve_result reserve_set(size_t size, size_t limit)
{
	struct reserve_result result = { 0, true, 0 };
	int saved_errno = errno;

	size = max_size(size, peek(settings.reserve));
	if (size && !reserve_map(size))
		result = (struct reserve_result){ ENOMEM, false, 0 };
	if (result.in_effect) {
		poke(settings.limit, limit);
		if (size)
			result = lock_reserve();
		poke(settings.reserve, size);
		poke(reserve_slumber, 0);
	}
	breach_take();
	errno = saved_errno;
	return result;
}

void reserve_start(void)
{
	size_t size = settings.reserve_wanted;
	struct reserve_result result;

	if (size <= settings.reserve) {
		if (settings.limit_wanted || settings_are_built_in())
			poke(settings.limit, settings.limit_wanted);
		return;
	}
	output_start(false);
	result = reserve_set(size, settings.limit_wanted);
	if (!result.in_effect) {
		tlsf_report(
			"TLSF_RESERVE of %zu bytes cannot be mapped: it is more than this machine's memory, or than ulimit -v",
			size);
		_exit(EXIT_BAD_SETTING);
	}
	lock_say_if_refused("TLSF_RESERVE", result);
}

/* Forks */

static THREAD_LOCAL bool has_withheld, has_forked;
static bool was_alone;

static void before_fork(void)
{
	has_withheld = peek(settings.reserve) && unused_withhold();
}

static void after_fork_in_parent(void)
{
	if (has_withheld)
		unused_restore();
	if (peek(settings.reserve) && !reserve_is_dormant())
		lock_refresh();
	breach_take();
}

/* Without its cache the child makes only slow calls, which can be counted. */
static void after_fork_in_child(void)
{
	unused_restore();
	if (!settings.reserve)
		return;
	has_forked = true;
	was_alone = __libc_single_threaded;
	reserve_slumber = SLUMBER_BYTES;
	thread_pause_cache(SLUMBER_CALLS);
}

void reserve_watch_forks(void)
{
	static bool watching;

	if (!__atomic_exchange_n(&watching, true, __ATOMIC_RELAXED))
		pthread_atfork(before_fork, after_fork_in_parent,
			       after_fork_in_child);
}

bool reserve_note_dormant_call(size_t size)
{
	size_t seen = peek(reserve_slumber);
	size_t left = slumber_after(seen, size);

	/* A new thread's calls would go uncounted, through its cache. */
	if (!has_forked || (was_alone && !__libc_single_threaded))
		left = 0;

	/* The last byte is left for reserve_set() to take, when it is done. */
	if (seen <= 1 ||
	    !__atomic_compare_exchange_n(&reserve_slumber, &seen,
					 max_size(left, 1), false,
					 __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
	    left > 1)
		return false;
	lock_say_if_refused("TLSF_RESERVE",
			    reserve_set(0, peek(settings.limit)));
	return true;
}
