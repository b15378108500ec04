// SPDX-License-Identifier: MIT
/* The calls of <tlsf/malloc.h>. */
#include <errno.h>

#include "modes.h"
#include "monitor.h"
#include "reserve.h"
#include "roster.h"
#include "start.h"
#include "stats.h"
#include "usage.h"

static int result_return(struct reserve_result result)
{
	if (result.error)
		errno = result.error;
	return result.error ? -1 : 0;
}

int tlsf_reserve(size_t size, size_t limit)
{
	struct reserve_result result = { .error = EINVAL };

	start_if_needed();
	if (!limit || size <= limit) {
		reserve_watch_forks();
		result = reserve_set(size, limit);
		stats_start();
	}
	return result_return(result);
}

int tlsf_thread_reserve(size_t size)
{
	modes_start_early();
	return result_return(roster_ask(size));
}

void tlsf_usage(struct tlsf_usage *usage)
{
	*usage = usage_now();
}

tlsf_breach_hook *tlsf_set_breach_hook(tlsf_breach_hook *hook)
{
	return __atomic_exchange_n(&breach_hook, hook, __ATOMIC_ACQ_REL);
}
