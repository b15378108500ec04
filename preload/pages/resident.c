// SPDX-License-Identifier: MIT
/* Counts held and retained pages, and gives free ones back to the system. */
#include "resident.h"

#include "../os/breach.h"
#include "bitmap.h"
#include "space.h"

/* The allowance: this much, and a share of what is held. */
#define ALLOWANCE_FIXED (32 * MIB)
#define ALLOWANCE_SHARE 2

/* What may stay retained while use climbs to a new peak. */
#define ALLOWANCE_AT_PEAK MIB

/* Purging goes this far below the allowance, so one call covers many frees. */
#define PURGE_BATCH MIB

#define SKIPS_MOST 32

/* Purged pages are unmapped as well, if they make a gap at least this long. */
#define GAP_USUAL (8 * MIB)
#define GAP_TRIMMED (256 * KIB)

/* Each gap costs one of vm.max_map_count, so a large heap has longer ones. */
#define GAPS_MOST 4096

struct page_usage page_usage;

/*
 * Purging goes round the map, so that pages which nobody wants get their turn.
 */
static uintptr_t cursor;

/* Retained bytes that would not go when last tried: locked ones, for one. */
static size_t stuck;

static uint64_t is_spare(const struct row *row)
{
	return is_free(row) & is_mapped(row) & is_unpinned(row);
}

static uint64_t is_retained(const struct row *row)
{
	return is_free(row) & is_dirty(row) & is_unpinned(row);
}

static uint64_t is_spare_and_clean(const struct row *row)
{
	return is_spare(row) & is_clean(row);
}

static void mark_clean(struct range range)
{
	size_t bytes = 0;

	while (range_size(range)) {
		struct piece piece = piece_cut(&range);

		bytes += piece_bytes(piece, is_dirty(piece.row));
		shared_clear(&piece.row->dirty, piece.mask);
	}
	counter_add(&page_usage.retained, -bytes);
}

/* Whether unmapping @range makes a long gap, or lengthens one. */
static bool is_worth_unmapping(struct range range, size_t gap)
{
	gap = max_size(gap, peek(system_usage.mapped) / GAPS_MOST);
	return range_size(range) >= gap || !page_passes(range.end, is_mapped) ||
	       !page_passes(range.start - PAGE_BYTES, is_mapped);
}

/* Purges or unmaps a free @range. Returns whether either was done. */
static bool give_back(struct range range, bool unmap)
{
	size_t size;
	bool done;

	range = system_pages_within(range);
	size = range_size(range);
	if (!size || !bitmap_claim(range))
		return false;

	/* Another thread may have had the pages since they were looked at. */
	done = stretch_after(range.start, size, is_mapped_and_unpinned) ==
		       size &&
	       (unmap ? space_unmap(range) : system_purge(range));
	if (done)
		mark_clean(range);
	bitmap_release(range);
	return done;
}

/* Clean neighbours count towards a gap, and go with it. */
static bool stretch_purge(struct range dirty, size_t gap)
{
	struct range wide = { dirty.start - stretch_before(dirty.start,
							   SIZE_MAX,
							   is_spare_and_clean),
			      dirty.end + stretch_after(dirty.end, SIZE_MAX,
							is_spare_and_clean) };
	size_t page = system_page_size();

	if (is_worth_unmapping(wide, gap) && give_back(wide, true))
		return true;
	dirty.start = max_size(round_down(dirty.start, page), wide.start);
	dirty.end = min_size(round_up(dirty.end, page), wide.end);
	return give_back(dirty, false);
}

/*
 * Part of a huge page comes back as small pages, which is ten times slower. So
 * a large purge takes whole ones, and passes over some stretches to find them.
 */
static struct range purge_choose(struct range dirty, size_t *passes)
{
	struct range whole = { round_up(dirty.start, HUGE_PAGE),
			       round_down(dirty.end, HUGE_PAGE) };

	if (!*passes)
		return dirty;
	if (whole.end - whole.start - 1 < range_size(dirty))
		return whole;
	--*passes;
	return range_at(0, 0);
}

/*
 * Tries @size bytes of retained pages, and returns the bytes that went. The
 * first lap starts part-way round, and the last passes nothing over.
 */
static size_t purge(size_t size)
{
	size_t passes = size > HUGE_PAGE ? SKIPS_MOST : 0;
	size_t tried = 0, purged = 0, laps_left = passes ? 3 : 2;
	uintptr_t from = peek(cursor);

	while (tried < size && laps_left) {
		size_t most = round_up(size - tried, SYSTEM_PAGE_MAX);
		struct range dirty =
			stretch_next(from, passes ? most + 2 * HUGE_PAGE : most,
				     is_retained);

		from = dirty.end;
		if (!from && --laps_left == 1)
			passes = 0;
		dirty = purge_choose(dirty, &passes);
		tried += range_size(dirty);
		if (dirty.end && stretch_purge(dirty, GAP_USUAL))
			purged += range_size(dirty);
	}
	poke(cursor, from);
	return purged;
}

/* Nothing goes before the settings are read: it may be wanted for a reserve. */
static void purge_down_to(size_t allowance, size_t most)
{
	size_t retained = peek(page_usage.retained);
	size_t over;

	if (unlikely((ptrdiff_t)retained < 0))
		return;
	if (unlikely(peek(stuck) > retained))
		poke(stuck, retained);
	over = excess(retained - min_size(peek(stuck), retained), allowance);
	if (likely(!over) || !settings_are_known())
		return;
	breach_note(TLSF_BREACH_OUTSIDE);
	over = min_size(over, most) + min_size(PURGE_BATCH, allowance / 2);
	poke(stuck, purge(over) ? 0 : peek(stuck) + over);
}

/*
 * Retained pages that could not serve a request would only add to the peak. So
 * they go, down to @keep, as @fresh pages are taken.
 */
static void make_room(size_t keep, size_t fresh)
{
	keep = max_size(keep, peek(settings.trim_threshold));
	purge_down_to(max_size(keep, ALLOWANCE_AT_PEAK), fresh);
}

/* Below the peak they are spared, or steady churn would keep paying faults. */
void resident_note_taken(struct range range)
{
	size_t size = range_size(range), reused = 0, fresh = 0, held;

	while (range_size(range)) {
		struct piece piece = piece_cut(&range);
		uint64_t unpinned = is_unpinned(piece.row);

		reused += piece_bytes(piece, unpinned & is_dirty(piece.row));
		fresh += piece_bytes(piece, unpinned & is_clean(piece.row));
	}
	if (reused)
		counter_add(&page_usage.retained, -reused);
	held = counter_add(&page_usage.held, size);
	raise_peak(&page_usage.peak_held, held);
	raise_peak(&page_usage.peak_used, page_usage_now());
	if (fresh && (held >= peek(page_usage.peak_held) ||
		      page_usage_now() >= peek(page_usage.peak_used)))
		make_room(0, fresh);
}

void resident_note_freed(struct range range)
{
	size_t retained = 0;

	counter_add(&page_usage.held, -range_size(range));
	while (range_size(range)) {
		struct piece piece = piece_cut(&range);

		if (piece.mask & is_clean(piece.row))
			shared_set(&piece.row->dirty, piece.mask);
		retained += piece_bytes(piece, is_unpinned(piece.row));
	}
	if (retained)
		counter_add(&page_usage.retained, retained);
}

void resident_note_mapping(size_t old_size, size_t size)
{
	counter_add(&page_usage.mappings, size - old_size);
	raise_peak(&page_usage.peak_used, page_usage_now());
	if (size > old_size)
		make_room(excess(peek(page_usage.peak_held), page_usage_now()),
			  size - old_size);
}

/* The allowance falls with what is held, so purging only @freed would lag. */
void resident_trim(size_t freed)
{
	size_t allowance = peek(settings.trim_threshold);

	if (likely(!allowance))
		allowance = ALLOWANCE_FIXED +
			    peek(page_usage.held) / ALLOWANCE_SHARE;
	purge_down_to(allowance, 2 * freed);
}

void resident_drop(struct range range)
{
	if (page_passes(range.end - PAGE_BYTES, is_unpinned))
		stretch_purge(range, GAP_USUAL);
}

static bool stretch_trim(struct range dirty, void *keep)
{
	size_t over = excess(peek(page_usage.retained), *(size_t *)keep);

	dirty.start += round_down(excess(range_size(dirty), over), PAGE_BYTES);
	return over && stretch_purge(dirty, GAP_TRIMMED);
}

static bool stretch_unmap(struct range spare, void *gap)
{
	return is_worth_unmapping(spare, *(size_t *)gap) &&
	       give_back(spare, true);
}

bool resident_purge_all(size_t keep)
{
	size_t gap = GAP_TRIMMED;
	bool purged = stretch_visit(is_retained, stretch_trim, &keep);

	stretch_visit(is_spare_and_clean, stretch_unmap, &gap);
	return purged;
}

bool resident_unmap_all(void)
{
	size_t gap = 0;

	return stretch_visit(is_spare, stretch_unmap, &gap);
}

bool resident_make_way(size_t size)
{
	size_t spare = excess(peek(system_usage.mapped), page_usage_now());
	size_t missing = round_down(excess(size, spare), SYSTEM_PAGE_MAX);

	return (!missing || system_probe(0, missing)) && resident_unmap_all();
}
