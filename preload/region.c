// SPDX-License-Identifier: MIT
#include "region.h"

#include "budget.h"
#include "settings.h"
#include "stats.h"
#include "system.h"

/* Regions grow with the heap, so this many cover any address space. */
#define REGIONS_MAX 512
#define REGION_FIRST (512 * KIB)
#define REGION_USUAL (GRAINS * UNIT_SIZE)

/* Purging waits for this much, so that one system call covers many frees. */
#define PURGE_BATCH (512 * KIB)

/* Each end of a hole keeps up to a grain and a few bytes when it is cut. */
#define FRINGE_GRAINS 3

static struct {
	size_t count; /* Slots ever used. */
	struct region slots[REGIONS_MAX];
} regions LARGE;

static struct region *region_at(uintptr_t address)
{
	return &regions.slots[peek(map_unit(address)->region) - 1];
}

const struct region *region_of(uintptr_t address)
{
	return region_at(address);
}

static size_t grains_for(const struct region *region, size_t size)
{
	return ((size - 1) >> peek(region->grain_shift)) + 1;
}

static struct range run_range(const struct region *region, struct run run)
{
	uintptr_t start = region->start + (run.first << region->grain_shift);

	return (struct range){ start,
			       start + (run.count << region->grain_shift) };
}

static struct run range_run(const struct region *region, struct range range)
{
	return (struct run){ (range.start - region->start) >>
				     region->grain_shift,
			     range_size(range) >> region->grain_shift };
}

struct range region_grains_within(struct range range)
{
	const struct region *region = region_at(range.start);
	size_t grain = bit(region->grain_shift);
	size_t start = round_up(range.start - region->start, grain);
	size_t end = round_down(range.end - region->start, grain);

	return (struct range){ region->start + start,
			       region->start + max_size(start, end) };
}

bool region_is_clean(uintptr_t address)
{
	const struct region *region = region_at(address);

	return grains_count(&region->free[CLEAN],
			    (address - region->start) >> region->grain_shift,
			    1);
}

/* Mapping and unmapping */

static unsigned int grain_shift_for(size_t size)
{
	return highest_bit((size - 1) / (GRAINS / 2) | UNIT_SIZE);
}

size_t region_size_within(size_t size)
{
	return round_down(size, bit(grain_shift_for(size)));
}

static size_t region_size_for(size_t size)
{
	return round_up(size, bit(grain_shift_for(size)));
}

static void units_assign(struct range range, size_t region)
{
	for (uintptr_t at = range.start; at != range.end; at += UNIT_SIZE) {
		poke(map_unit(at)->region, (uint16_t)region);
		poke(map_unit(at)->unmapped, !region);
	}
}

static struct region *slot_claim(size_t grains)
{
	for (size_t id = 0; id < REGIONS_MAX; id++) {
		struct region *region = &regions.slots[id];
		size_t count = peek(regions.count);
		size_t none = 0;

		if (peek(region->grains_mapped) ||
		    !__atomic_compare_exchange_n(
			    &region->grains_mapped, &none, grains, false,
			    __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
			continue;
		while (count <= id &&
		       !__atomic_compare_exchange_n(
			       &regions.count, &count, id + 1, true,
			       __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			;
		return region;
	}
	return NULL;
}

/* Leaves all of the new region's grains in the caller's hands. */
static struct region *region_create(struct range range)
{
	unsigned int shift = grain_shift_for(range_size(range));
	struct region *region = map_cover(range) ?
					slot_claim(range_size(range) >> shift) :
					NULL;

	if (!region) {
		system_unmap_blocks((void *)range.start, range_size(range));
		return NULL;
	}
	region->start = range.start;
	region->size = range_size(range);
	poke(region->grain_shift, shift);
	units_assign(range, (size_t)(region - regions.slots) + 1);
	return region;
}

bool region_add(struct range range, enum warmth warmth)
{
	struct region *region = region_create(range);

	if (!region)
		return false;
	if (warmth == WARM)
		bump(usage.warm, range_size(range));
	grains_put(&region->free[warmth], range_run(region, range));
	return true;
}

/* The map forgets the range first, as the kernel may hand it out at once. */
static bool run_unmap(struct region *region, struct run run, enum warmth warmth)
{
	struct range range = run_range(region, run);

	units_assign(range, 0);
	if (!system_unmap_blocks((void *)range.start, range_size(range))) {
		units_assign(range, (size_t)(region - regions.slots) + 1);
		grains_put(&region->free[warmth], run);
		return false;
	}
	if (warmth == WARM)
		bump(usage.warm, -range_size(range));
	__atomic_fetch_sub(&region->grains_mapped, run.count, __ATOMIC_RELEASE);
	return true;
}

static bool region_unmap_grains(struct region *region)
{
	bool found = false;

	for (int warmth = WARM; warmth <= CLEAN; warmth++) {
		struct run run;

		while ((run = grains_take(&region->free[warmth], 1, GRAINS))
			       .count &&
		       run_unmap(region, run, warmth))
			found = true;
	}
	return found;
}

/* Whether the system would grant @size bytes once the free ones are gone. */
static bool unmapping_may_help(size_t size)
{
	size_t missing =
		excess(size, excess(system_mapped(), peek(usage.held)));
	void *probe;

	missing = round_down(missing, UNIT_SIZE);
	if (!missing)
		return true;
	probe = system_map_blocks(missing, 1);
	if (probe)
		system_unmap_blocks(probe, missing);
	return probe;
}

bool region_unmap_free(size_t wanted)
{
	size_t in_use = 0;
	bool found = false;

	if (!unmapping_may_help(wanted))
		return false;
	for (size_t id = 0; id < peek(regions.count); id++)
		in_use += !!peek(regions.slots[id].grains_mapped);
	for (size_t id = 0; id < peek(regions.count); id++) {
		struct region *region = &regions.slots[id];

		/* A remnant keeps its slot, and growth needs slots. */
		if (!region->pinned &&
		    (in_use < REGIONS_MAX / 2 ||
		     grains_total(&region->free[WARM]) +
				     grains_total(&region->free[CLEAN]) ==
			     peek(region->grains_mapped)))
			found |= region_unmap_grains(region);
	}
	return found;
}

/* Giving back */

/* A region that is all clean is unmapped, for the sake of RLIMIT_AS. */
static bool run_purge(struct region *region, struct run run)
{
	struct range range = run_range(region, run);
	struct run whole = { 0, region->size >> region->grain_shift };

	if (!system_purge(range)) {
		grains_put(&region->free[WARM], run);
		budget_note_refused(range_size(range));
		return false;
	}
	bump(usage.warm, -range_size(range));
	budget_note_released();
	grains_put(&region->free[CLEAN], run);
	if (grains_count(&region->free[CLEAN], 0, GRAINS) == whole.count &&
	    grains_claim(&region->free[CLEAN], whole))
		run_unmap(region, whole, CLEAN);
	return true;
}

/* From the last region down, since takers start at the first. */
size_t region_purge(size_t keep, size_t most)
{
	size_t wanted = min_size(excess(peek(usage.warm), keep), most);
	size_t purged = 0;

	for (size_t id = peek(regions.count); id-- && purged < wanted;) {
		struct region *region = &regions.slots[id];
		struct grains *set = &region->free[WARM];

		while (!region->pinned && purged < wanted &&
		       grains_may_have(set, 1)) {
			struct run run = grains_take(
				set, 1, grains_for(region, wanted - purged));
			size_t size = run.count << peek(region->grain_shift);

			if (!size)
				break;
			if (!run_purge(region, run))
				return purged;
			purged += size;
		}
	}
	return purged;
}

/* The budget falls with what is held, so purging only @freed would lag. */
void region_trim(size_t freed)
{
	if (excess(peek(usage.warm), budget_now()) >= PURGE_BATCH)
		region_purge(budget_now(), freed + freed / 2 + 2 * PURGE_BATCH);
}

void region_give(struct range range)
{
	struct region *region = region_at(range.start);
	bool pinned = region->pinned;

	budget_note_given(range_size(range), !pinned);
	grains_put(&region->free[WARM], range_run(region, range));
	if (!pinned)
		region_trim(range_size(range));
}

/*
 * Warm grains that cannot serve a request would only add to the peak. Steady
 * churn would pay for dropping them again and again, so they are spared unless
 * use is at a new peak, or the request is a large part of it.
 */
void region_make_room(size_t size)
{
	size_t peak = peek(usage.peak_held);
	bool large = size > peak / 2;
	size_t rise = excess(
		peek(usage.held) + size + (large ? peek(usage.warm) : 0), peak);

	budget_note_fresh(size);
	if (rise >= PURGE_BATCH)
		region_purge(large ? peek(settings.trim_threshold) :
				     budget_earned(),
			     min_size(rise, size));
}

/* Taking */

static struct span span_taken(struct region *region, struct run run,
			      enum warmth warmth)
{
	struct span span = { run_range(region, run), 0 };
	size_t size = range_size(span.range);

	if (warmth == CLEAN) {
		region_make_room(size);
		span.clean = size;
	}
	budget_note_taken(size, warmth == WARM && !region->pinned);
	return span;
}

/* Trades the end of a clean run for the warm grains just before it. */
static struct span span_taken_sliding(struct region *region, struct run run)
{
	size_t count = grains_count_before(&region->free[WARM], run.first,
					   run.count - 1);
	struct run warm = { run.first - count, count };
	struct span span;
	uintptr_t start;

	if (!count || !grains_claim(&region->free[WARM], warm))
		return span_taken(region, run, CLEAN);
	run.count -= count;
	grains_put(&region->free[CLEAN],
		   (struct run){ run.first + run.count, count });
	start = span_taken(region, warm, WARM).range.start;
	span = span_taken(region, run, CLEAN);
	span.range.start = start;
	return span;
}

static struct span region_take(enum warmth warmth, size_t least, size_t most)
{
	for (size_t id = 0; id < peek(regions.count); id++) {
		struct region *region = &regions.slots[id];
		struct grains *set = &region->free[warmth];
		size_t count = grains_for(region, least);
		struct run run;

		if (!grains_may_have(set, count))
			continue;
		run = grains_take(set, count,
				  max_size(count, grains_for(region, most)));
		if (!run.count)
			continue;
		if (run.count << region->grain_shift >= least)
			return warmth == WARM ? span_taken(region, run, WARM) :
						span_taken_sliding(region, run);

		/* The slot went to a region with smaller grains meanwhile. */
		grains_put(set, run);
	}
	return (struct span){ 0 };
}

struct span region_take_warm(size_t least, size_t most)
{
	return region_take(WARM, least, most);
}

struct span region_take_nearly(size_t size)
{
	for (size_t id = 0; id < peek(regions.count); id++) {
		struct region *region = &regions.slots[id];
		struct grains *set = &region->free[WARM];
		size_t most = grains_for(region, size);
		size_t least = max_size(excess(most, FRINGE_GRAINS), 1);
		struct run run;

		if (!grains_may_have(set, least))
			continue;
		run = grains_take(set, least, most);
		if (run.count)
			return span_taken(region, run, WARM);
	}
	return (struct span){ 0 };
}

/*
 * Half as much again. Blocks cannot cross regions, so large ones get room for
 * several more, as far as the heap's size so far suggests that they will come,
 * and unless mlockall(), or a reserve yet to be read, may lock that room.
 */
static size_t region_next_size(size_t least)
{
	size_t mapped = system_mapped();
	size_t usual =
		clamp_size(mapped / 2, mapped ? 2 * REGION_FIRST : REGION_FIRST,
			   max_size(REGION_USUAL, mapped / 32));
	size_t several = min_size(min_size(least, REGION_USUAL / 4) * 32,
				  min_size(mapped, REGION_USUAL * 2) * 4);
	size_t size = max_size(usual, least);

	if (several <= size || !settings_are_known() ||
	    system_locks_new_mappings())
		return size;
	return several;
}

/* Settles for less while the limit or the system refuses. */
static struct range region_map(size_t least)
{
	for (size_t size = region_next_size(least);;
	     size = max_size(size / 2, least)) {
		size_t rounded = region_size_for(size);
		uintptr_t start =
			(uintptr_t)system_map_blocks(rounded, UNIT_SIZE);

		if (start || size == least)
			return (struct range){ start,
					       start ? start + rounded : 0 };
	}
}

struct span region_take_fresh(size_t least, size_t most)
{
	struct span span = region_take(CLEAN, least, most);
	struct region *region;
	struct range range;
	struct run all, run;

	if (span.range.start)
		return span;
	range = region_map(least);
	region = range.start ? region_create(range) : NULL;
	if (!region)
		return span;
	if (settings_keep_all())
		map_visit_records(range, system_prefault);

	all = range_run(region, range);
	run = (struct run){ 0, min_size(grains_for(region, most), all.count) };
	grains_put(&region->free[CLEAN],
		   (struct run){ run.count, all.count - run.count });
	span = span_taken(region, run, CLEAN);
	stats_note_growth();
	return span;
}

struct span region_take_at(uintptr_t address, size_t most)
{
	struct region *region = region_at(address - 1);
	size_t first = (address - region->start) >> region->grain_shift;

	for (int warmth = WARM; warmth <= CLEAN; warmth++) {
		struct grains *set = &region->free[warmth];
		struct run run = { first,
				   grains_count(set, first,
						grains_for(region, most)) };

		if (run.count && grains_claim(set, run))
			return span_taken(region, run, warmth);
	}
	return (struct span){ 0 };
}

/* The reserve */

void region_pin_all(void)
{
	for (size_t id = 0; id < peek(regions.count); id++) {
		struct region *region = &regions.slots[id];
		struct run run;

		region->pinned = peek(region->grains_mapped);
		while ((run = grains_take(&region->free[CLEAN], 1, GRAINS))
			       .count)
			grains_put(&region->free[WARM], run);
	}
	poke(usage.warm, 0);
}

void region_visit(bool pinned_only, void (*visit)(struct range range))
{
	for (size_t id = 0; id < peek(regions.count); id++) {
		const struct region *region = &regions.slots[id];
		struct range range = { region->start,
				       region->start + region->size };

		/* One that is partly unmapped has holes that are not ours. */
		if ((pinned_only && !region->pinned) || !region->size ||
		    peek(region->grains_mapped) !=
			    region->size >> region->grain_shift)
			continue;
		visit(range);
		map_visit_records(range, visit);
	}
}
