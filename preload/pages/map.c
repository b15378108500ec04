// SPDX-License-Identifier: MIT
/* Makes the regions and leaves of the address map, and walks them. */
#include "map.h"

#include "../os/system.h"

/* Rows then end where huge pages do. */
#define ORIGIN_ALIGN (2 * MIB)

struct region first_region LARGE;
struct region *other_regions[REGIONS_MOST] LARGE;

/* The first leaf is static, which saves every program a system call. */
static struct leaf first_leaf LARGE;

/* Made and then not needed. */
static struct map_spares unused;

static struct range between(const void *start, const void *end)
{
	return (struct range){ (uintptr_t)start, (uintptr_t)end };
}

/*
 * The kernel maps downwards from where this library is. Half a region below
 * that, the pages and the program's own mappings both have room to grow.
 */
void map_start(uint64_t random, bool repeatable)
{
	uintptr_t here = (uintptr_t)&first_region;
	size_t distance = REGION_LAST_BYTE / 2;
	uintptr_t origin;

	if (WORD_BITS == 32)
		origin = here / 2 - (size_t)random % (here / 16);
	else if (here > 2 * distance)
		origin = here - distance - (size_t)random % (distance / 4);
	else
		origin = here + distance / 8 + (size_t)random % (distance / 8);
	first_region.start =
		round_up(origin, repeatable ? LEAF_BYTES : ORIGIN_ALIGN);
	first_region.leaves[0] = &first_leaf;

	/* A page that is read before it is written faults twice. */
	system_touch(between(first_region.set_groups, &first_region.start));
	system_touch(between(first_leaf.rows, first_leaf.set_pages[1]));
}

static bool region_in_hand(struct map_spares *spares)
{
	if (!spares->region)
		spares->region = __atomic_exchange_n(&unused.region, NULL,
						     __ATOMIC_ACQUIRE);
	if (!spares->region)
		spares->region = system_map(sizeof(*spares->region));
	return spares->region;
}

static bool leaf_in_hand(struct map_spares *spares)
{
	if (!spares->leaf)
		spares->leaf = __atomic_exchange_n(&unused.leaf, NULL,
						   __ATOMIC_ACQUIRE);
	if (!spares->leaf)
		spares->leaf = system_map(sizeof(*spares->leaf));
	return spares->leaf;
}

static void spares_put_back(struct map_spares spares)
{
	if (spares.region)
		spares.region = __atomic_exchange_n(
			&unused.region, spares.region, __ATOMIC_ACQ_REL);
	if (spares.region)
		system_unmap(spares.region, sizeof(*spares.region));
	if (spares.leaf)
		spares.leaf = __atomic_exchange_n(&unused.leaf, spares.leaf,
						  __ATOMIC_ACQ_REL);
	if (spares.leaf)
		system_unmap(spares.leaf, sizeof(*spares.leaf));
}

/* The list decides between racing callers, and then each fills in the slot. */
static struct region *region_make(uintptr_t address, struct map_spares *spares)
{
	struct region *region = map_region(address);

	if (region)
		return region;
	region = &first_region;
	while (!region_holds(region, address)) {
		struct region *none = NULL;

		if (!region_next(region)) {
			if (!region_in_hand(spares))
				return NULL;
			spares->region->start =
				address - ((address - first_region.start) &
					   REGION_LAST_BYTE);
			if (__atomic_compare_exchange_n(
				    &region->next, &none, spares->region, false,
				    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
				spares->region = NULL;
		}
		region = region_next(region);
	}
	__atomic_store_n(region_slot(address), region, __ATOMIC_RELEASE);
	return region;
}

static bool leaf_make(uintptr_t address, struct map_spares *spares)
{
	struct region *region = region_make(address, spares);
	struct leaf *none = NULL;

	if (map_leaf(address))
		return true;
	if (!region || !leaf_in_hand(spares))
		return false;
	if (__atomic_compare_exchange_n(
		    &region->leaves[region_page(region, address) / LEAF_PAGES],
		    &none, spares->leaf, false, __ATOMIC_ACQ_REL,
		    __ATOMIC_ACQUIRE))
		spares->leaf = NULL;
	return true;
}

/* The part of @range that lies in the leaf where it starts. */
static struct range in_first_leaf(struct range range)
{
	size_t offset = (range.start - first_region.start) % LEAF_BYTES;

	return range_at(range.start,
			min_size(range_size(range), LEAF_BYTES - offset));
}

bool map_cover(struct range range)
{
	struct map_spares spares = { NULL, NULL };

	while (range_size(range) && leaf_make(range.start, &spares))
		range.start = in_first_leaf(range).end;
	spares_put_back(spares);
	return !range_size(range);
}

bool map_take_spares(struct map_spares *spares)
{
	*spares = (struct map_spares){ NULL, NULL };
	if (region_in_hand(spares) && leaf_in_hand(spares))
		return true;
	spares_put_back(*spares);
	return false;
}

void map_cover_with(uintptr_t address, struct map_spares *spares)
{
	leaf_make(address, spares);
	spares_put_back(*spares);
}

void map_visit_records(struct range range, void (*visit)(struct range records))
{
	for (; range_size(range); range.start = in_first_leaf(range).end) {
		const struct region *region = map_region(range.start);
		const struct leaf *leaf = map_known_leaf(range.start);
		size_t first = leaf_page(range.start);
		size_t end = leaf_page(in_first_leaf(range).end - 1) + 1;

		visit(between(region, region + 1));
		visit(between(leaf, leaf->pages));
		visit(between(leaf->pages + first, leaf->pages + end));
		visit(between(leaf->objects + first, leaf->objects + end));
	}
}

void map_purge_records(struct range range)
{
	for (; range_size(range); range.start = in_first_leaf(range).end) {
		const struct leaf *leaf = map_known_leaf(range.start);
		struct range bits = system_pages_within(between(
			leaf->objects + leaf_page(range.start),
			leaf->objects +
				leaf_page(in_first_leaf(range).end - 1) + 1));

		if (range_size(bits))
			system_purge(bits);
	}
}

void map_visit_kinds(void (*visit)(uintptr_t page, size_t kind, void *context),
		     void *context)
{
	const struct region *region = &first_region;

	for (; region; region = region_next(region)) {
		for (size_t page = 0; page < REGION_PAGES; page++) {
			const struct leaf *leaf = region_leaf(region, page);
			uintptr_t address = region_address(region, page);
			size_t kind = leaf ? map_kind(address) : 0;

			if (kind)
				visit(address, kind, context);
			else if (!leaf)
				page += LEAF_PAGES - 1;
		}
	}
}
