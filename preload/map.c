// SPDX-License-Identifier: MIT
#include "map.h"

#include "system.h"

struct leaf *map_root[ROOT_SLOTS] LARGE;

/* The first leaf is static, which saves every program a system call. */
static struct leaf first_leaf LARGE;
static bool first_leaf_taken;
static struct leaf *spare_leaf;

struct leaf *map_take_spare(void)
{
	struct leaf *leaf;

	if (!__atomic_exchange_n(&first_leaf_taken, true, __ATOMIC_RELAXED))
		return &first_leaf;
	leaf = __atomic_exchange_n(&spare_leaf, NULL, __ATOMIC_ACQUIRE);
	return leaf ? leaf : system_map(sizeof(*leaf));
}

static void spare_put(struct leaf *leaf)
{
	struct leaf *other =
		__atomic_exchange_n(&spare_leaf, leaf, __ATOMIC_ACQ_REL);

	if (other && other != &first_leaf)
		system_unmap(other, sizeof(*other));
}

void map_cover_with(uintptr_t address, struct leaf *spare)
{
	struct leaf **link = &map_root[address / WINDOW_SIZE % ROOT_SLOTS];
	struct leaf *leaf = NULL;

	spare->window = address / WINDOW_SIZE;
	while (!__atomic_compare_exchange_n(link, &leaf, spare, false,
					    __ATOMIC_ACQ_REL,
					    __ATOMIC_ACQUIRE)) {
		if (leaf->window == spare->window) {
			spare_put(spare);
			return;
		}
		link = &leaf->next;
		leaf = NULL;
	}
}

/* The part of @range that lies in the window where it starts. */
static struct range first_window(struct range range)
{
	range.end =
		range.start + min_size(range_size(range),
				       WINDOW_SIZE - range.start % WINDOW_SIZE);
	return range;
}

bool map_cover(struct range range)
{
	for (; range_size(range); range.start = first_window(range).end) {
		struct leaf *leaf;

		if (map_leaf(range.start))
			continue;
		leaf = map_take_spare();
		if (!leaf)
			return false;
		map_cover_with(range.start, leaf);
	}
	return true;
}

void map_visit_records(struct range range, void (*visit)(struct range records))
{
	for (; range_size(range); range.start = first_window(range).end) {
		struct leaf *leaf = map_leaf(range.start);
		uintptr_t last = first_window(range).end - 1;

		visit((struct range){ (uintptr_t)leaf,
				      (uintptr_t)leaf->slabs });
		visit((struct range){ (uintptr_t)leaf_slab(leaf, range.start),
				      (uintptr_t)(leaf_slab(leaf, last) + 1) });
	}
}
