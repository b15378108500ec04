// SPDX-License-Identifier: MIT
/* Chooses between a run and a mapping, and makes, resizes and frees each. */
#include "large.h"

#include <string.h>

#include "../os/settings.h"
#include "../os/system.h"
#include "../pages/huge.h"
#include "../pages/pages.h"
#include "../pages/resident.h"
#include "headroom.h"

/* Smaller blocks can be retained, and used again without page faults. */
#define MAPPING_LEAST (32 * MIB)
#define GROWING_MAPPING_LEAST MIB

/* Each may cost one of vm.max_map_count. */
#define MAPPINGS_MOST 8192

/* Slack up to this share of a block is not worth giving back. */
#define SLACK_SHARE 32
#define GROWN_SLACK_SHARE 4

struct mapping_usage mapping_usage;

/* The largest mapping below MAPPING_LEAST that the program has freed. */
static size_t largest_freed;

/*
 * A growing block gets a mapping much sooner, since mremap() spares it the
 * copying, until such blocks are seen to come and go. A reserve has to hold
 * every block, and so do the pages of the run that measures for one (P4).
 */
static bool mapping_suits(size_t size, bool growing)
{
	if (size < GROWING_MAPPING_LEAST || !settings_are_known() ||
	    peek(settings.reserve) || settings.stats ||
	    peek(settings.never_map_blocks) ||
	    peek(mapping_usage.blocks) >= MAPPINGS_MOST ||
	    size <= peek(settings.trim_threshold))
		return false;
	return size > (growing ? peek(largest_freed) : MAPPING_LEAST);
}

static void *large_record(uintptr_t start, size_t size, enum kind kind,
			  bool grown)
{
	struct page *record = map_page(start);

	record->size = size;
	record->offset = start % PAGE_BYTES / KIB;
	record->grown = grown;
	map_set_kind(start, kind);
	return (void *)start;
}

/* Mappings */

/* At least a page of ours, so that no two of them share a record. */
static size_t mapping_size(size_t size)
{
	return round_up(max_size(size, PAGE_BYTES), system_page_size());
}

static void mapping_count(size_t old_size, size_t size)
{
	raise_peak(&mapping_usage.peak_blocks,
		   counter_add(&mapping_usage.blocks,
			       (size_t)!old_size - (size_t)!size));
	resident_note_mapping(old_size, size);
	raise_peak(&mapping_usage.peak_bytes, peek(page_usage.mappings));
}

static void *mapping_alloc(const struct request *request)
{
	size_t size = mapping_size(request->size);
	uintptr_t start = (uintptr_t)system_map_blocks(size, request->align);

	if (!start)
		return NULL;
	if (!map_cover(range_at(start, 1))) {
		system_unmap_blocks(range_at(start, size));
		return NULL;
	}

	/* Pairs with the last store of the thread that had this address. */
	(void)map_kind(start);
	map_page(start)->advised =
		request->size > MAPPING_LEAST &&
		huge_prepare_mapping(range_at(start, size),
				     request->zeroed || request->growing);
	mapping_count(0, size);
	return large_record(start, size, KIND_MAPPING, request->growing);
}

/*
 * The record goes first, as the kernel may hand the address out at once. If
 * munmap() would pass vm.max_map_count, only the addresses are lost. One from
 * before a reserve stays, since to unmap it would be a breach.
 */
static void mapping_free(struct range range)
{
	size_t size = range_size(range);

	huge_note_gone(range);
	map_set_kind(range.start, KIND_FORMER_MAPPING);
	if (!peek(settings.reserve)) {
		if (size <= MAPPING_LEAST)
			raise_peak(&largest_freed, size);
		else
			huge_note_freed(range);
		if (!system_unmap_blocks(range))
			system_purge(range);
	}
	mapping_count(size, 0);
}

static void *mapping_grow(uintptr_t start, size_t old_size, size_t size)
{
	struct map_spares spares;
	uintptr_t moved;

	if (!map_take_spares(&spares))
		return NULL;
	if (map_page(start)->advised)
		system_advise_huge(range_at(start, old_size), false);
	map_set_kind(start, KIND_FORMER_MAPPING);
	moved = (uintptr_t)system_remap_blocks((void *)start, old_size, size);
	map_cover_with(moved ? moved : start, &spares);
	if (!moved) {
		map_set_kind(start, KIND_MAPPING);
		return NULL;
	}
	mapping_count(old_size, size);
	(void)map_kind(moved);
	map_page(moved)->advised =
		huge_prepare_growth(range_at(moved, size), old_size);
	return large_record(moved, size, KIND_MAPPING, true);
}

/* Room to spare saves most of the system calls of small steps. */
static void *mapping_resize(uintptr_t start, size_t old_size, size_t size)
{
	size_t roomy = mapping_size(with_headroom(old_size, size));
	void *moved;

	huge_note_gone(range_at(start, old_size));
	size = mapping_size(size);
	if (size > old_size) {
		moved = mapping_grow(start, old_size, roomy);
		if (!moved)
			moved = mapping_grow(start, old_size, size);
		if (!moved && resident_make_way(size - old_size))
			moved = mapping_grow(start, old_size, size);
		return moved;
	}
	if (!system_unmap_blocks(range_at(start + size, old_size - size)))
		return NULL;
	mapping_count(old_size, size);
	return large_record(start, size, KIND_MAPPING, false);
}

/* Runs */

/* A dirty page may never have been written, and reading keeps it that way. */
static void clear_sparingly(char *start, const char *end)
{
	while (start < end) {
		char *used = start;

		while (used < end && !is_zeros(used))
			used += ZEROS_STEP;
		memset(start, 0, (size_t)(used - start));
		start = used + ZEROS_STEP;
	}
}

static void run_clear(struct range run)
{
	while (range_size(run)) {
		size_t dirty =
			stretch_after(run.start, range_size(run), is_dirty);

		clear_sparingly((char *)run.start, (char *)run.start + dirty);
		run.start += dirty;
		run.start +=
			stretch_after(run.start, range_size(run), is_clean);
	}
}

static size_t run_size(size_t size)
{
	return round_up(max_size(size, 1), PAGE_BYTES);
}

/* The rest is rounding, which must not make a full block look sparse. */
static struct range run_surely_asked_for(struct range run)
{
	return range_at(run.start,
			max_size(range_size(run) - PAGE_BYTES + 1, PAGE_BYTES));
}

static void *run_alloc(const struct request *request)
{
	size_t size = run_size(request->size);
	struct range run =
		pages_take(size, size, max_size(request->align, PAGE_BYTES));

	if (!run.end)
		return NULL;
	map_page(run.start)->advised =
		huge_prepare(run, run_surely_asked_for(run), request->zeroed);
	if (request->zeroed)
		run_clear(run);
	return large_record(run.start, size, KIND_RUN, request->growing);
}

static void run_withdraw_advice(struct range run)
{
	if (unlikely(map_page(run.start)->advised))
		huge_withdraw(run);
	map_page(run.start)->advised = false;
}

/* A program that sets a low M_MMAP_THRESHOLD wants such blocks gone at once. */
static void run_give(struct range part, size_t whole)
{
	size_t threshold = peek(settings.mmap_threshold);

	pages_give(part);
	if (unlikely(threshold) && whole >= threshold &&
	    !peek(settings.never_map_blocks))
		resident_drop(part);
}

static void *run_resize(uintptr_t start, size_t old_size, size_t size)
{
	size = run_size(size);
	run_withdraw_advice(range_at(start, old_size));
	if (size < old_size)
		run_give(range_at(start + size, old_size - size), old_size);
	else if (!pages_take_at(range_at(start + old_size, size - old_size)))
		return NULL;
	return large_record(start, size, KIND_RUN, false);
}

/* Either */

/* Copying zeros onto zeros would make a sparse block resident. */
void large_copy(char *to, const char *from, size_t size)
{
	size_t done = 0;

	if (map_kind((uintptr_t)to) == KIND_RUN &&
	    !map_page((uintptr_t)to)->advised)
		map_page((uintptr_t)to)->advised = huge_prepare_copy(
			range_at((uintptr_t)to, round_down(size, PAGE_BYTES)),
			from);
	for (size_t at = 0; at + ZEROS_STEP <= size; at += ZEROS_STEP) {
		if (!is_zeros(from + at) || !is_zeros(to + at))
			continue;
		memcpy(to + done, from + done, at - done);
		done = at + ZEROS_STEP;
	}
	memcpy(to + done, from + done, size - done);
}

/* At a limit, a run may fit where no mapping does, and the other way round. */
void *large_alloc(const struct request *request)
{
	void *ptr;

	if (!mapping_suits(request->size + request->align, request->growing))
		return run_alloc(request);
	ptr = mapping_alloc(request);
	if (!ptr)
		ptr = run_alloc(request);
	return ptr ? ptr : mapping_alloc(request);
}

void large_free(void *ptr)
{
	struct range range =
		range_at((uintptr_t)ptr, large_size((uintptr_t)ptr));

	if (map_kind(range.start) == KIND_MAPPING) {
		mapping_free(range);
		return;
	}
	map_set_kind(range.start, KIND_NONE);
	huge_note_freed(run_surely_asked_for(range));
	run_withdraw_advice(range);
	run_give(range, range_size(range));
}

void *large_resize(void *ptr, size_t size)
{
	uintptr_t start = (uintptr_t)ptr;
	size_t old_size = large_size(start);
	size_t share = map_page(start)->grown ? GROWN_SLACK_SHARE : SLACK_SHARE;

	if (size <= old_size && old_size - size < old_size / share + PAGE_BYTES)
		return ptr;
	if (map_kind(start) == KIND_MAPPING)
		return peek(settings.reserve) ?
			       NULL :
			       mapping_resize(start, old_size, size);
	return run_resize(start, old_size, size);
}
