// SPDX-License-Identifier: MIT
/*
 * The tree of a pool's areas: a treap whose priorities are a hash of each
 * record's address, so it stays shallow in whatever order areas arrive.
 */
#include "internal/area.h"

static size_t area_priority(const struct area *area)
{
	return seal_mix(seal_mix(0, (uintptr_t)area), 0);
}

static struct area *area_relink(struct area *area, struct area *lower,
				struct area *higher)
{
	area->lower = lower;
	area->higher = higher;
	area->seal = area_seal(area);
	return area;
}

/* All of @low lies below all of @high. */
static struct area *tree_join(struct area *low, struct area *high)
{
	if (!low || !high)
		return low ? low : high;
	if (area_priority(low) > area_priority(high))
		return area_relink(low, low->lower,
				   tree_join(low->higher, high));
	return area_relink(high, tree_join(low, high->lower), high->higher);
}

struct halves {
	struct area *low;
	struct area *high;
};

/* Parts @tree around @area, which ends up in neither half. */
static struct halves tree_split(struct area *tree, const struct area *area)
{
	struct halves halves = { NULL, NULL };

	if (!tree)
		return halves;
	if (tree == area)
		return (struct halves){ tree->lower, tree->higher };
	if ((uintptr_t)tree < (uintptr_t)area) {
		halves = tree_split(tree->higher, area);
		halves.low = area_relink(tree, tree->lower, halves.low);
	} else {
		halves = tree_split(tree->lower, area);
		halves.high = area_relink(tree, halves.high, tree->higher);
	}
	return halves;
}

static void tree_plant(struct pool *pool, struct area *low, struct area *high)
{
	pool->areas = tree_join(low, high);
	pool->seal = pool_seal(pool);
}

void tlsf_area_link(struct pool *pool, struct area *area)
{
	struct halves halves = tree_split(pool->areas, area);

	tree_plant(pool, tree_join(halves.low, area_relink(area, NULL, NULL)),
		   halves.high);
}

void tlsf_area_unlink(struct pool *pool, struct area *area)
{
	struct halves halves = tree_split(pool->areas, area);

	tree_plant(pool, halves.low, halves.high);
}

struct area *tlsf_area_from(const struct pool *pool, uintptr_t address)
{
	struct area *found = NULL;

	for (struct area *area = pool->areas; area;) {
		if (area_end(area) > address) {
			found = area;
			area = area->lower;
		} else {
			area = area->higher;
		}
	}
	return found;
}

/* No block is at the very start of an area, so that belongs further out. */
NOINLINE struct area *tlsf_area_holding(const struct pool *pool,
					const void *ptr)
{
	struct area *area = pool->areas;

	while (area) {
		if ((uintptr_t)ptr >= (uintptr_t)area)
			area = area->higher;
		else if ((uintptr_t)ptr <= area->start)
			area = area->lower;
		else
			break;
	}
	return area;
}
