// SPDX-License-Identifier: MIT
/* mallopt() and malloc_trim(). */
#include "exports.h"

#include "blocks/sweep.h"
#include "checked.h"
#include "os/breach.h"
#include "os/image.h"
#include "os/system.h"
#include "pages/huge.h"
#include "pages/pin.h"
#include "pages/resident.h"
#include "start.h"
#include "thread/outbox.h"

/* A larger heap may hold sparse blocks, which must not become resident. */
#define YOUNG_HEAP (16 * MIB)

static bool stretch_prepare(struct range stretch, void *unused)
{
	(void)unused;
	map_visit_records(stretch, system_touch);
	if (peek(system_usage.mapped) <= YOUNG_HEAP)
		system_populate(stretch);
	return true;
}

/*
 * A program that keeps all its memory goes on to touch one big block, and then
 * expects no more faults. So what it cannot reach that way is faulted in here.
 */
static void prepare_to_keep_all(void)
{
	stretch_visit(is_mapped, stretch_prepare, NULL);
	if (peek(system_usage.mapped) <= YOUNG_HEAP)
		pages_touch_free();
	image_visit(system_touch, NULL);
	breach_take();
}

/* A threshold of 0 would read as one that is not set. */
EXPORT int mallopt(int param, int val)
{
	size_t threshold = val < 0 ? SIZE_MAX : max_size((size_t)val, 1);

	start_if_needed();
	if (param == M_MMAP_MAX)
		poke(settings.never_map_blocks, !val);
	if (param == M_MMAP_THRESHOLD)
		poke(settings.mmap_threshold, threshold);
	if (param == M_TRIM_THRESHOLD) {
		poke(settings.trim_threshold, threshold);
		if (val < 0)
			prepare_to_keep_all();
	}
	return 1;
}

EXPORT int malloc_trim(size_t pad)
{
	bool purged;

	start_if_needed();
	checked_flush();
	outboxes_collect_all();
	own_unmap_dead();
	thread_flush();
	area_collect();
	huge_forget();
	purged = sweep_purge_all();
	purged |= resident_purge_all(pad);
	breach_take();
	return purged;
}

LIBC_ALIAS(mallopt);
