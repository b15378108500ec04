// SPDX-License-Identifier: MIT
/* Makes slabs, hands out and takes back their objects, and gives them up. */
#include "slab.h"

#include "../os/system.h"
#include "../pages/huge.h"
#include "../pages/pages.h"
#include "../pages/sets.h"
#include "idle.h"
#include "user.h"

/* Only a thread that loses every race would need more. */
#define TRIES_MOST 4

struct idle_usage idle_usage;

static size_t medium_bytes;

/* Returns the free objects from before. */
static inline size_t count_add(shared_t *count, size_t bin, uint64_t amount)
{
	uint64_t before = shared_add(count, amount);
	bool sparse = slab_is_sparse(bin, before + amount);

	if (unlikely(sparse != slab_is_sparse(bin, before)))
		counter_add(&idle_usage.sparse,
			    sparse ? PAGE_BYTES : -PAGE_BYTES);
	return (uint32_t)before;
}

static uintptr_t slab_create(size_t bin, size_t medium_most)
{
	size_t objects = bin_shapes[bin].objects;
	uintptr_t slab;
	shared_t *bits;

	if (idle_forbids_slabs() ||
	    (!bin_is_small(bin) && peek(medium_bytes) > medium_most))
		return 0;
	slab = pages_take(PAGE_BYTES, PAGE_BYTES, PAGE_BYTES).start;
	if (!slab)
		return 0;
	huge_prepare_dense(range_at(slab, PAGE_BYTES));
	if (!bin_is_small(bin))
		counter_add(&medium_bytes, PAGE_BYTES);
	bits = slab_bits(slab);
	for (size_t done = 0; done < objects; done += 64)
		poke(bits[done / 64], ones(min_size(objects - done, 64)));
	poke(map_page(slab)->slab_state, SLAB_YOUNG | objects);
	map_page(slab)->patchy = false;
	poke(map_label(slab)->reciprocal, bin_shapes[bin].reciprocal);
	map_set_kind(slab, bin);
	return slab;
}

/* Another thread's slab will do after all, if no new one can be had. */
uintptr_t slab_get(size_t bin, size_t medium_most)
{
	uintptr_t slab = 0, passed = 0;

	for (int tries = 0;
	     tries < PASSES_MOST + TRIES_MOST && set_may_have_any(bin) &&
	     (slab = set_next(bin, slab));
	     tries++, slab += PAGE_BYTES) {
		if (tries < PASSES_MOST && page_is_anothers(map_page(slab)))
			passed = slab;
		else if (set_remove(bin, slab))
			return slab;
	}
	slab = slab_create(bin, medium_most);
	return !slab && passed && set_remove(bin, passed) ? passed : slab;
}

/* Unless the bound has fallen, just the objects below it are marked (S4). */
static void slab_unmark(uintptr_t slab, size_t bin)
{
	size_t count = map_label(slab)->bound / bound_for(bin, 1);
	size_t size = bin_size(bin);

	if (unlikely(map_page(slab)->patchy)) {
		objects_unmark(slab, bin_shapes[bin].objects, size);
		return;
	}
#pragma GCC unroll 8
	for (size_t number = 0; number < count; number++)
		object_unmark((struct object *)(slab + number * size));
}

/*
 * The last object may be freed just before the slab enters the set, by a thread
 * that then fails to find it there. So look again afterwards. By then the page
 * may be another slab, but whatever comes out of the set is the caller's (S1).
 */
void slab_put(uintptr_t slab, size_t bin)
{
	shared_t *free = &map_page(slab)->slab_state;
	size_t objects = bin_shapes[bin].objects;

	while ((uint32_t)shared_load(free) != objects) {
		set_add(bin, slab);
		if (likely((uint32_t)shared_load(free) != objects) ||
		    !set_remove(bin, slab))
			return;
	}
	count_add(free, bin, -(uint64_t)objects);
	if (!bin_is_small(bin))
		counter_add(&medium_bytes, -PAGE_BYTES);
	slab_unmark(slab, bin);
	poke(map_label(slab)->bound, 0);
	map_set_kind(slab, KIND_NONE);
	pages_give(range_at(slab, PAGE_BYTES));
}

inline bool slab_count_taken(uintptr_t slab, size_t bin, size_t count)
{
	shared_t *free = &map_page(slab)->slab_state;
	uint64_t state = shared_load(free);

	if (slab_is_sparse(bin, (uint32_t)state - count))
		state = 0;
	return count_add(free, bin, -((state & SLAB_YOUNG) + count)) != count;
}

struct batch slab_take(uintptr_t *slab, size_t bin, size_t most)
{
	shared_t *word = slab_bits(*slab);
	uint64_t state = shared_load(&map_page(*slab)->slab_state);
	size_t count = min_size((uint32_t)state, most);
	size_t size = bin_shapes[bin].size, left = count;
	struct label *label = map_label(*slab);
	struct object head, *last = &head;
	uint16_t bound;

	for (uintptr_t base = *slab; left; word++, base += 64 * size) {
		uint64_t seen = shared_load(word), rest = seen;

		for (; rest && left; rest &= rest - 1, left--) {
			struct object *object =
				(void *)(base + first_one(rest) * size);

			object_link(last, object);
			last = object;
		}
		if (seen)
			shared_clear(word, seen ^ rest);
	}
	object_link(last, NULL);
	page_set_user(map_page(*slab));
	bound = bound_for(
		bin,
		count == (uint32_t)state ?
			bin_shapes[bin].objects :
			object_number(bin_shapes[bin].reciprocal, last) + 1);
	if (bound > peek(label->bound) && !slab_is_host(state))
		poke(label->bound, bound);
	if (!slab_count_taken(*slab, bin, count))
		*slab = 0;
	return (struct batch){ object_next(&head), count };
}

/* The bits were clear, so adding sets them, and says what was there. */
static inline void word_free(shared_t *word, uint64_t bits,
			     const struct object *object)
{
	if (unlikely(shared_add(word, bits) & bits))
		tlsf_report_misuse(TLSF_DOUBLE_FREE, object, 0);
}

static inline void count_freed(struct leaf *leaf, uintptr_t slab, size_t bin,
			       size_t count)
{
	size_t before =
		count_add(&leaf->pages[leaf_page(slab)].slab_state, bin, count);
	size_t thin = bin_shapes[bin].objects * 3 / 4;

	if (unlikely(before < thin && before + count >= thin)) {
		set_add(SET_THINNED_SLABS, slab);
		set_add(SET_LAST_HOSTS, slab);
	}
	if (unlikely(!before || (before + count == bin_shapes[bin].objects &&
				 set_remove(bin, slab))))
		slab_put(slab, bin);
}

void slab_count_freed(uintptr_t slab, size_t bin, size_t count)
{
	count_freed(map_known_leaf(slab), slab, bin, count);
}

/* An object's link is read before its bit is set: then anyone may take it. */
struct batch slab_free_some(size_t bin, struct batch batch)
{
	uint32_t reciprocal = bin_shapes[bin].reciprocal;
	struct object *object = batch.first, *last = object;
	uintptr_t slab = round_down((uintptr_t)object, PAGE_BYTES);
	struct leaf *leaf = map_known_leaf(slab);
	shared_t *words = leaf->objects[leaf_page(slab)];
	size_t word = object_number(reciprocal, object) / 64, done = 0;
	uint64_t bits = 0;

	do {
		size_t number = object_number(reciprocal, object);

		if (unlikely(number / 64 != word)) {
			word_free(&words[word], bits, last);
			word = number / 64;
			bits = 0;
		}
		bits |= (uint64_t)1 << number % 64;
		last = object;
		object = object_next(object);
	} while (++done < batch.count && (uintptr_t)object - slab < PAGE_BYTES);
	word_free(&words[word], bits, last);
	count_freed(leaf, slab, bin, done);
	return (struct batch){ object, batch.count - done };
}

void slab_free(size_t bin, struct object *object)
{
	uintptr_t slab = round_down((uintptr_t)object, PAGE_BYTES);
	size_t number = object_number(bin_shapes[bin].reciprocal, object);
	struct leaf *leaf = map_known_leaf(slab);

	object_link(object, NULL);
	word_free(&leaf->objects[leaf_page(slab)][number / 64],
		  (uint64_t)1 << number % 64, object);
	count_freed(leaf, slab, bin, 1);
}

static bool number_is_free(uintptr_t slab, size_t number)
{
	return shared_load(&slab_bits(slab)[number / 64]) >> number % 64 & 1;
}

bool slab_has_free(size_t bin, const struct object *object)
{
	return number_is_free(
		(uintptr_t)object,
		object_number(bin_shapes[bin].reciprocal, object));
}

bool slab_purge(uintptr_t slab, size_t bin)
{
	size_t size = bin_shapes[bin].size, objects = bin_shapes[bin].objects;
	bool purged = false;

	if (!page_passes(slab, is_unpinned) || !set_remove(bin, slab))
		return false;
	for (size_t first = 0, end = 0; first < objects; first = ++end) {
		struct range hole;

		while (end < objects && number_is_free(slab, end))
			end++;
		hole = system_pages_within((struct range){
			slab + first * size,
			slab + (end < objects ? end * size : PAGE_BYTES) });
		if (!range_size(hole))
			continue;
		slab_drop_bound(slab);
		purged |= system_purge(hole);
	}
	slab_put(slab, bin);
	return purged;
}
