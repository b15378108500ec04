// SPDX-License-Identifier: MIT
/* Gathers the counters of the layers, and works out the reserve needed. */
#include "usage.h"

#include "os/settings.h"
#include "os/system.h"
#include "pages/pages.h"
#include "pages/resident.h"
#include "thread/thread.h"

/* Another run may have other arguments, paths and environment. */
#define MARGIN_FIXED (256 * KIB)

/* Threads never make their calls in the same order twice. */
#define MARGIN_SHARE 10
#define MARGIN_PER_THREAD (768 * KIB)

/* As a run, a growing block leaves holes behind, and is there twice to move. */
#define MAPPING_FACTOR 5

size_t breach_count;

/* The same calls get the same places inside a reserve (P4). */
static size_t reserve_needed(void)
{
	uint64_t size = pages_high_water();

	size += (uint64_t)MAPPING_FACTOR * peek(mapping_usage.peak_bytes);
	if (!__libc_single_threaded)
		size += size / MARGIN_SHARE +
			max_size(thread_peak_count(), 2) * MARGIN_PER_THREAD;
	size += MARGIN_FIXED + MIB - 1;
	return round_down(size < SIZE_MAX ? (size_t)size : SIZE_MAX, MIB);
}

struct tlsf_usage usage_now(void)
{
	return (struct tlsf_usage){
		.used = page_usage_now(),
		.peak = peek(page_usage.peak_used),
		.mapped = peek(system_usage.mapped),
		.reserve = peek(settings.reserve),
		.reserve_needed = reserve_needed(),
		.breaches = peek(breach_count),
	};
}
