// SPDX-License-Identifier: MIT
/* Opens, maps, unmaps and closes pages. */
#include "space.h"

#include "../os/breach.h"
#include "bitmap.h"

/* A mapping grows by a share of what there is, since mlockall() counts it. */
#define STEP_SHARE 4
#define STEP_MIN (256 * KIB)
#define STEP_MAX (4 * MIB)

static uintptr_t frontier; /* Where the last opening ended. */
static bool scattered;

bool space_is_contiguous(void)
{
	return !peek(scattered);
}

static void extent_include(uintptr_t address)
{
	struct region *region = map_region(address);
	size_t leaves = region_page(region, address) / LEAF_PAGES + 1;
	uint64_t seen;

	if (region != &first_region)
		poke(first_region.is_not_alone, true);
	do {
		seen = shared_load(&region->extent);
	} while (seen < leaves && !shared_swap(&region->extent, seen, leaves));
}

/* Racing callers may open the same pages, and each page is freed by one. */
static bool range_open(struct range range, bool mapped)
{
	if (!map_cover(range))
		return false;
	for (struct range rest = range; range_size(rest);) {
		struct piece piece;
		uint64_t open;

		extent_include(rest.start);
		piece = piece_cut(&rest);
		do {
			open = shared_load(&piece.row->open);
		} while (!shared_swap(&piece.row->open, open,
				      open | piece.mask));
		if (mapped)
			shared_set(&piece.row->mapped, piece.mask & ~open);
		shared_set(&piece.row->free, piece.mask & ~open);
	}
	bitmap_publish(range);
	poke(frontier, range.end);
	return true;
}

static uint64_t is_closed(const struct row *row)
{
	return ~is_open(row);
}

/*
 * The mapping is kept, as the kernel may not give the same place again. But
 * pages that are open already may be another thread's, who expects to map them.
 */
static bool open_where_offered(size_t size)
{
	struct range range = range_at(
		(uintptr_t)system_map_blocks(size, SYSTEM_PAGE_MAX), size);
	bool covered = range.start && map_cover(range);
	bool kept =
		covered && stretch_after(range.start, size, is_closed) == size;

	if (!range.start || (!kept && !system_unmap_blocks(range)) || !covered)
		return false;
	poke(scattered, true);
	if (kept && settings_keep_all())
		map_visit_records(range, system_touch);
	return range_open(range, kept);
}

static bool open_anywhere(size_t size)
{
	size_t roomy = max_size(size, peek(system_usage.mapped) / STEP_SHARE);

	return open_where_offered(round_up(roomy, STEP_MIN)) ||
	       open_where_offered(round_up(size, SYSTEM_PAGE_MAX));
}

/*
 * Whole leaves open at a time. A probe comes first if that takes several, so
 * that a hopeless request costs no records.
 */
bool space_open(size_t size)
{
	uintptr_t start = peek(frontier) ? peek(frontier) : first_region.start;
	size_t whole = round_up(size, LEAF_BYTES);

	breach_note(TLSF_BREACH_GROWTH);
	if (size > REGION_LAST_BYTE / 2)
		return false;
	if (peek(scattered) || start + whole < start)
		return open_anywhere(size);
	size = excess(size, stretch_before(start, size, is_free));
	if (size > LEAF_BYTES && !system_probe(start, size))
		return false;
	return range_open(
		range_at(start, round_up(max_size(size, 1), LEAF_BYTES)),
		false);
}

/* If the page before is unmapped, another thread is mapping a step already. */
size_t space_step(uintptr_t start, size_t size)
{
	size_t step = clamp_size(peek(system_usage.mapped) / STEP_SHARE,
				 STEP_MIN, STEP_MAX);

	if (start != first_region.start &&
	    !page_passes(start - PAGE_BYTES, is_mapped))
		step = SYSTEM_PAGE_MAX;
	step = round_up(start + size, bit(highest_bit(step))) - start;
	return max_size(stretch_after(start, step, is_free), size);
}

/*
 * Of a claimed @range, closes the pages that are unmapped and frees the rest.
 */
static void range_close(struct range range)
{
	for (struct range rest = range; range_size(rest);) {
		struct piece piece = piece_cut(&rest);
		uint64_t mapped = is_mapped(piece.row);

		shared_clear(&piece.row->open, piece.mask & ~mapped);
		shared_set(&piece.row->free, piece.mask & mapped);
	}
	bitmap_publish(range);
}

static bool stretch_close(struct range stretch, void *unused)
{
	(void)unused;
	if (bitmap_claim(stretch))
		range_close(stretch);
	return true;
}

/*
 * A program that keeps all its memory touches one big block, and then expects
 * no faults. It cannot reach the records, nor pages that are mapped ahead.
 */
static enum map_result stretch_map(struct range stretch)
{
	enum map_result result = system_map_blocks_at(stretch);

	if (result != MAP_DONE)
		return result;
	if (settings_keep_all()) {
		map_visit_records(stretch, system_touch);
		system_touch((struct range){
			stretch.end -
				min_size(range_size(stretch), 2 * STEP_MAX),
			stretch.end });
	}
	while (range_size(stretch)) {
		struct piece piece = piece_cut(&stretch);

		shared_set(&piece.row->mapped, piece.mask);
	}
	return MAP_DONE;
}

enum map_result space_map(struct range range)
{
	enum map_result result = MAP_DONE;
	uintptr_t at = range.start;

	while (result == MAP_DONE &&
	       (at += stretch_after(at, range.end - at, is_mapped)) !=
		       range.end)
		result = stretch_map(range_at(
			at, stretch_after(at, range.end - at, is_unmapped)));
	if (result == MAP_REFUSED)
		bitmap_release(range);
	if (result == MAP_OCCUPIED) {
		poke(scattered, true);
		range_close(range);
		stretch_visit(is_free_and_unmapped, stretch_close, NULL);
	}
	return result;
}

/* The bits go first, since the kernel may hand the addresses out at once. */
bool space_unmap(struct range range)
{
	struct range rest = range;

	while (range_size(rest)) {
		struct piece piece = piece_cut(&rest);

		shared_clear(&piece.row->mapped, piece.mask);
	}
	if (system_unmap_blocks(range)) {
		map_purge_records(range);
		return true;
	}
	while (range_size(range)) {
		struct piece piece = piece_cut(&range);

		shared_set(&piece.row->mapped, piece.mask);
	}
	return false;
}

static bool gap_close(struct range stretch, void *unused)
{
	return page_passes(stretch.end, is_mapped) &&
	       stretch_close(stretch, unused);
}

void space_close_gaps(void)
{
	stretch_visit(is_free_and_unmapped, gap_close, NULL);
}
