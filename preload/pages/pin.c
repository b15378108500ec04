// SPDX-License-Identifier: MIT
/* Maps and pins the pages of a reserve, and faults free pages in. */
#include "pin.h"

#include "bitmap.h"
#include "resident.h"
#include "space.h"

size_t pinned_bytes;

static bool stretch_count(struct range stretch, void *total)
{
	*(size_t *)total += range_size(stretch);
	return true;
}

static size_t mapped_bytes(void)
{
	size_t total = 0;

	stretch_visit(is_mapped, stretch_count, &total);
	return total;
}

static bool stretch_pin(struct range stretch, void *unused)
{
	(void)unused;
	counter_add(&pinned_bytes, range_size(stretch));
	while (range_size(stretch)) {
		struct piece piece = piece_cut(&stretch);

		shared_set(&piece.row->pinned, piece.mask);
	}
	return true;
}

/*
 * Runs go lowest first, so that is where the pinned pages must be, with no open
 * gap among them. Calls that race with this may leave the retained bytes off.
 */
bool pages_pin(size_t size)
{
	size_t missing, openings = 0;

	resident_unmap_all();
	size = round_down(size, max_size(system_page_size(), PAGE_BYTES));
	while ((missing = excess(size, mapped_bytes()))) {
		struct range next =
			stretch_next(0, missing, is_free_and_unmapped);
		enum map_result result;

		if (!next.end) {
			if (++openings > OPENINGS_MOST || !space_open(missing))
				return false;
			continue;
		}
		if (!bitmap_claim(next))
			continue;
		result = space_map(next);
		if (result == MAP_REFUSED)
			return false;
		if (result == MAP_DONE)
			bitmap_release(next);
	}
	stretch_visit(is_mapped_and_unpinned, stretch_pin, NULL);
	poke(page_usage.retained, 0);
	space_close_gaps();
	return true;
}

/* A row at a time, so that other threads find the rest meanwhile. */
static bool stretch_touch(struct range stretch, void *unused)
{
	(void)unused;
	while (range_size(stretch)) {
		uintptr_t start = stretch.start;
		struct range part = range_at(start, piece_cut(&stretch).bytes);

		if (!bitmap_claim(part))
			continue;
		if (range_is_mapped(part))
			system_touch(part);
		bitmap_release(part);
	}
	return true;
}

void pages_touch_free(void)
{
	stretch_visit(is_free_and_mapped, stretch_touch, NULL);
}
