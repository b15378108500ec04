/* SPDX-License-Identifier: MIT */
/*
 * A slab is one page cut into objects of one small bin. Its free objects are
 * bits in the map, with a count. Any thread frees into it without a lock.
 *
 * S1  A slab that has free objects is either in its bin's set, or with the one
 *     thread that has taken it from there. Only that thread takes objects from
 *     it, or gives the page back.
 * S2  A full slab is with nobody. Whoever raises its count from 0 has it.
 * S3  Bits are set before they are counted, so the count can always be taken.
 * S4  Every free object below the bound in the page's label is marked. Those
 *     that are new or purged are not, and there free() looks at the bits.
 * S5  No mark is left in memory that goes to another use. A program could copy
 *     it out unread, and later back to an object at the same address.
 */
#ifndef PRELOAD_SLAB_H
#define PRELOAD_SLAB_H

#include "bins.h"
#include "marks.h"

/* Above the count in a slab's state. */
#define SLAB_YOUNG ((uint64_t)1 << 32) /* It has never been half full. */
#define SLAB_GUEST ((uint64_t)1 << 33) /* The unit of its count of guests. */

static inline bool slab_is_host(uint64_t state)
{
	return state >= SLAB_GUEST;
}

static inline bool slab_is_sparse(size_t bin, uint64_t state)
{
	return (uint32_t)state > bin_shapes[bin].objects / 2 &&
	       !(state & SLAB_YOUNG);
}

/* One for each object, set while it is free. */
static inline shared_t *slab_bits(uintptr_t slab)
{
	return map_known_leaf(slab)->objects[leaf_page(slab)];
}

/*
 * Takes the lowest slab of @bin that has free objects, or else a new one. 0 if
 * there is no page, or if so many slabs lie idle that areas should serve, or
 * if it would take the slabs of medium bins past @medium_most bytes.
 */
uintptr_t slab_get(size_t bin, size_t medium_most);

/* Returns a slab from slab_get() that still has free objects. */
void slab_put(uintptr_t slab, size_t bin);

/*
 * Takes from one to @most objects, lowest first, the last linking to NULL. Sets
 * @slab to 0 if it has no more.
 */
struct batch slab_take(uintptr_t *slab, size_t bin, size_t most);

/*
 * Frees the first of @batch, which is in a slab of @bin, and those after it
 * that are in the same slab. Returns the rest.
 */
struct batch slab_free_some(size_t bin, struct batch batch);

void slab_free(size_t bin, struct object *object);

/* For the thread that has @slab: leaves every free() to look at the bits. */
static inline void slab_drop_bound(uintptr_t slab)
{
	poke(map_label(slab)->bound, 0);
	map_page(slab)->patchy = true;
}

/* Unmarks @count free objects (S5). A purged page is read, and stays purged. */
static inline void objects_unmark(uintptr_t first, size_t count, size_t size)
{
	for (; count--; first += size) {
		if (((struct object *)first)->seal)
			object_unmark((struct object *)first);
	}
}

/* After the bits (S3). False if that leaves none free: then see S2. */
bool slab_count_taken(uintptr_t slab, size_t bin, size_t count);
void slab_count_freed(uintptr_t slab, size_t bin, size_t count);

bool slab_has_free(size_t bin, const struct object *object);

static inline size_t slab_free_count(uintptr_t slab)
{
	return (uint32_t)peek(map_page(slab)->slab_state);
}

/*
 * Purges the system pages that hold only free objects. True if there were any.
 */
bool slab_purge(uintptr_t slab, size_t bin);

#endif
