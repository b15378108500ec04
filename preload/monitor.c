// SPDX-License-Identifier: MIT
/*
 * Counts and reports breaches of the reserve, and keeps the statistics current.
 */
#include "monitor.h"

#include <errno.h>

#include "blocks/bins.h"
#include "os/output.h"
#include "os/system.h"
#include "pages/rows.h"
#include "reserve.h"
#include "stats.h"
#include "stats_line.h"
#include "thread/owner.h"
#include "usage.h"

tlsf_breach_hook *breach_hook;

static THREAD_LOCAL bool in_hook;

static void say_pool_breach(size_t size)
{
	char name[THREAD_NAME_SIZE];

	system_thread_name(name);
	output_notice(
		"%s[%d] thread \"%s\" outgrew its TLSF_THREAD_RESERVE of %zu bytes, in a call for %zu; TLSF_STATS=1 counts such breaches and tells how much it needs",
		line_program(), getpid(), name,
		owner_pool(thread_owner())->size, size);
}

static void say_breach(enum tlsf_breach kind, size_t size)
{
	static const char what[][56] = {
		[TLSF_BREACH_SLOW] = "had to search all of",
		[TLSF_BREACH_OUTSIDE] = "used memory beyond",
		[TLSF_BREACH_GROWTH] = "outgrew",
	};

	output_notice(
		"%s[%d] %s its TLSF_RESERVE of %zu bytes, in a call for %zu; TLSF_STATS=1 counts such breaches and tells how much it needs",
		line_program(), getpid(), what[kind], peek(settings.reserve),
		size);
}

static COLD void breach_report(enum tlsf_breach kind, size_t size)
{
	tlsf_breach_hook *hook =
		__atomic_load_n(&breach_hook, __ATOMIC_ACQUIRE);
	int saved_errno = errno;

	if (counter_add(&breach_count, 1) == 1) {
		if (kind == TLSF_BREACH_THREAD_RESERVE)
			say_pool_breach(size);
		else
			say_breach(kind, size);
	}
	stats_update();
	if (hook && !in_hook) {
		in_hook = true;
		hook(kind, size);
		in_hook = false;
	}
	if (settings.abort_at_breach)
		abort();
	errno = saved_errno;
}

void monitor_look(const void *block, size_t size)
{
	if (unlikely(reserve_is_dormant())) {
		uint8_t noted = breach_noted;

		if (reserve_note_dormant_call(size))
			stats_start();
		breach_noted = noted == TLSF_BREACH_THREAD_RESERVE ? noted : 0;
	} else if (block && peek(settings.reserve) &&
		   unlikely(page_passes((uintptr_t)block + size - !!size,
					is_unpinned)) &&
		   map_kind((uintptr_t)block) != KIND_MAPPING &&
		   map_kind((uintptr_t)block) != KIND_OWN) {
		breach_note(TLSF_BREACH_OUTSIDE);
	}
	if (unlikely(breach_noted))
		breach_report(breach_take(), size);
	else if (settings.stats_file)
		stats_update();
}
