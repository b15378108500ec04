// SPDX-License-Identifier: MIT
/* Places runs, and sees that their pages are mapped and counted. */
#include "pages.h"

#include "../os/breach.h"
#include "bitmap.h"
#include "resident.h"
#include "space.h"
#include "unused.h"

/* Only threads that race to map the same addresses need more than two. */
#define OPENINGS_MOST 64

static size_t high_water; /* Above the origin. */
static size_t pinned;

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

static bool is_all_mapped(struct range run)
{
	return stretch_after(run.start, range_size(run), is_mapped) ==
	       range_size(run);
}

/* A fixed heap says no at once, and its free pages stay in view meanwhile. */
static bool is_fixed_heap(void)
{
	return peek(settings.limit) &&
	       peek(pinned) + SYSTEM_PAGE_MAX > peek(settings.limit);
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
	enum outcome outcome = likely(is_all_mapped(run)) ?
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

	if (unlikely(padded > peek(pinned)) && is_fixed_heap())
		return range_at(0, 0);
	for (size_t openings = 0, rounds = 0; openings < OPENINGS_MOST;
	     breach_note_round(&rounds, RETRIES_MOST)) {
		uint64_t phase = shared_load(&withholding_phase);
		uintptr_t found = bitmap_find(padded);
		uintptr_t start = round_up(found, align);
		struct range run;

		if (unlikely(unused_may_have_hidden(phase)) &&
		    (!found || !is_all_mapped(range_at(found, padded))) &&
		    unused_await())
			continue;
		if (unlikely(!found)) {
			if (is_fixed_heap() || !space_open(padded))
				break;
			openings++;
			continue;
		}

		/* No claim would mend a summary that is wrong in the padding.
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

static uint64_t is_free_and_mapped(const struct row *row)
{
	return is_free(row) & is_mapped(row);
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
	resident_note_freed(range);
	bitmap_release(range);
	resident_trim(range_size(range));
}

size_t pages_high_water(void)
{
	return space_is_contiguous() ? peek(high_water) :
				       2 * peek(page_usage.peak_held);
}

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
	counter_add(&pinned, range_size(stretch));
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
		enum outcome outcome;

		if (!next.end) {
			if (++openings > OPENINGS_MOST || !space_open(missing))
				return false;
			continue;
		}
		outcome = claim_and_map(next, next);
		if (outcome == REFUSED)
			return false;
		if (outcome == TAKEN)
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
		if (is_all_mapped(part))
			system_touch(part);
		bitmap_release(part);
	}
	return true;
}

void pages_touch_free(void)
{
	stretch_visit(is_free_and_mapped, stretch_touch, NULL);
}
