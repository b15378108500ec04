// SPDX-License-Identifier: MIT
/* Places runs, and sees that their pages are mapped and counted. */
#include "pages.h"

#include "../os/breach.h"
#include "bitmap.h"
#include "huge.h"
#include "pin.h"
#include "resident.h"
#include "space.h"
#include "unused.h"

static size_t high_water; /* Above the origin. */

enum outcome {
	TAKEN,
	LOST, /* To another thread, or to a mapping of the program's. */
	REFUSED
};

/* Claims @claimed and maps it, and then keeps only @run, which starts it. */
static enum outcome claim_and_map(struct range run, struct range claimed)
{
	enum map_result result;

	if (!bitmap_claim(claimed))
		return LOST;
	result = space_map(claimed);
	if (result != MAP_DONE)
		return result == MAP_REFUSED ? REFUSED : LOST;
	if (claimed.end != run.end)
		bitmap_release((struct range){ run.end, claimed.end });
	return TAKEN;
}

static NOINLINE enum outcome claim_unmapped(struct range run)
{
	size_t size = range_size(run);
	size_t least = round_up(run.end, system_page_size()) - run.start;
	enum outcome outcome;

	if (is_fixed_heap())
		return REFUSED;
	outcome = claim_and_map(
		run, range_at(run.start, space_step(run.start, size)));
	if (outcome != REFUSED)
		return outcome;
	least = max_size(stretch_after(run.start, least, is_free), size);
	return claim_and_map(run, range_at(run.start, least));
}

static enum outcome run_take(struct range run)
{
	enum outcome outcome = likely(range_is_mapped(run)) ?
				       claim_and_map(run, run) :
				       claim_unmapped(run);

	if (unlikely(outcome != TAKEN))
		return outcome;
	raise_peak(&high_water, run.end - first_region.start);
	unused_note_taken(run);
	resident_note_taken(run);
	return TAKEN;
}

/* Pages open by whole leaves, so stopping at a leaf's end keeps P4. */
static size_t run_size_at(uintptr_t start, size_t least, size_t most)
{
	size_t to_leaf_end = (LEAF_PAGES - leaf_page(start)) * PAGE_BYTES;

	if (most == least)
		return least;
	return max_size(least, stretch_after(start, min_size(most, to_leaf_end),
					     is_free));
}

/* A lost claim means that another thread got on, so this never waits (P1). */
static struct range take_lowest(size_t least, size_t most, size_t align)
{
	size_t padded = least + align - PAGE_BYTES;

	if (unlikely(padded > peek(pinned_bytes)) && is_fixed_heap())
		return range_at(0, 0);
	for (size_t openings = 0; openings < OPENINGS_MOST;) {
		uint64_t phase = shared_load(&withholding_phase);
		uintptr_t found = bitmap_find(padded);
		uintptr_t start = round_up(found, align);
		struct range run;

		if (unlikely(unused_may_have_hidden(phase)) &&
		    (!found || !range_is_mapped(range_at(found, padded))) &&
		    unused_await())
			continue;
		if (unlikely(!found)) {
			if (is_fixed_heap() || !space_open(padded))
				break;
			openings++;
			continue;
		}

		/*
		 * No claim would mend a summary that is wrong in the padding.
		 */
		if (unlikely(padded > least) &&
		    stretch_after(found, padded, is_free) < padded) {
			bitmap_publish(range_at(found, padded));
			continue;
		}
		run = range_at(start, run_size_at(start, least, most));
		switch (run_take(run)) {
		case TAKEN:
			raise_peak(&high_water,
				   found + padded - first_region.start);
			return run;
		case REFUSED:
			if (most == least)
				return range_at(0, 0);
			most = least;
			break;
		case LOST:
			break;
		}
	}
	return range_at(0, 0);
}

struct search {
	size_t size;
	size_t align;
	struct range run;
};

static bool take_from(struct range stretch, void *context)
{
	struct search *search = context;
	struct range run =
		range_at(round_up(stretch.start, search->align), search->size);

	if (search->run.end || run.end - stretch.start > range_size(stretch) ||
	    run_take(run) != TAKEN)
		return false;
	search->run = run;
	return true;
}

/* The lowest place could not be mapped, but a higher one may be already. */
static COLD struct range take_at_the_limit(size_t size, size_t align)
{
	struct search search = { size, align, { 0, 0 } };

	if (is_fixed_heap())
		return search.run;
	breach_note(TLSF_BREACH_SLOW);
	if (stretch_visit(is_free_and_mapped, take_from, &search) ||
	    !resident_make_way(size))
		return search.run;
	return take_lowest(size, size, align);
}

struct range pages_take(size_t least, size_t most, size_t align)
{
	struct range run = take_lowest(least, most, align);

	return likely(run.end) ? run : take_at_the_limit(least, align);
}

bool pages_take_at(struct range range)
{
	size_t size = range_size(range);
	size_t free = stretch_after(range.start, size, is_free);

	/* Had the pages after these been opened earlier, they would do (P4). */
	if (free < size && space_is_contiguous() && !is_fixed_heap() &&
	    !page_passes(range.start + free, is_open) && space_open(size))
		free = stretch_after(range.start, size, is_free);
	return free == size && run_take(range) == TAKEN;
}

void pages_give(struct range range)
{
	huge_note_gone(range);
	resident_note_freed(range);
	bitmap_release(range);
	resident_trim(range_size(range));
}

size_t pages_high_water(void)
{
	return space_is_contiguous() ? peek(high_water) :
				       2 * peek(page_usage.peak_held);
}
