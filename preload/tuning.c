// SPDX-License-Identifier: MIT
/* mallopt() and malloc_trim(). */
#include "exports.h"

#include "budget.h"
#include "checked.h"
#include "request.h"
#include "settings.h"
#include "span.h"
#include "start.h"
#include "system.h"

#define HEAPS_READY 8

/* A larger heap may hold sparse blocks, which must not become resident. */
#define YOUNG_HEAP (16 * MIB)

/*
 * A program that keeps all its memory goes on to touch one big block, and then
 * expects no more faults. So what it cannot reach that way is touched here.
 */
static void prepare_to_keep_all(void)
{
	heap_prepare(HEAPS_READY, system_prefault);
	if (system_mapped() <= YOUNG_HEAP)
		region_visit(false, system_prefault);
	start_visit_image(system_prefault, NULL);
}

EXPORT int mallopt(int param, int val)
{
	start_if_needed();
	if (param == M_MMAP_MAX)
		poke(settings.never_map_blocks, !val);
	if (param == M_TRIM_THRESHOLD) {
		poke(settings.trim_threshold, val < 0 ? SIZE_MAX : (size_t)val);
		if (val < 0)
			prepare_to_keep_all();
	}
	return 1;
}

EXPORT int malloc_trim(size_t pad)
{
	size_t before;
	bool trimmed = false;

	start_if_needed();
	before = peek(usage.held) + peek(usage.warm);
	checked_flush();
	serve_collect();
	region_purge(pad, SIZE_MAX);
	for (size_t id = 0; id < heap_count(); id++) {
		struct heap *heap = heap_by_id(id);

		if (!heap_try_lock(heap))
			continue;
		trimmed |= span_purge_holes(heap);
		heap_unlock(heap);
	}
	return trimmed || (!settings.reserve &&
			   peek(usage.held) + peek(usage.warm) < before);
}

LIBC_ALIAS(mallopt);
