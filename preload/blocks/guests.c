// SPDX-License-Identifier: MIT
/* Finds room for guests in thinned slabs, and takes them back. */
#include "guests.h"

#include <string.h>

#include "../pages/sets.h"
#include "area.h"
#include "slab.h"

/* One request looks into no more slabs than this. */
#define HOSTS_MOST 2

/* The tail bits are the half of a slab's words that only bin 1 needs. */
#define TAIL_WORDS (OBJECT_WORDS / 2)

static shared_t *slab_tails(uintptr_t slab)
{
	return slab_bits(slab) + TAIL_WORDS;
}

/*
 * There are two sets of hosts to each power of two. A slab is in the last set
 * whose every request its longest gap holds, or in the very last if it has just
 * thinned and nobody has looked.
 */
static size_t set_for(size_t size)
{
	return SET_FIRST_HOSTS + (grade_of(size - 1) - grade_of(SMALL_MAX)) / 2;
}

static void slab_offer(uintptr_t slab, size_t gap_size)
{
	size_t set = set_for(clamp_size(gap_size, SMALL_MAX, GUEST_MAX) + 1);

	if (set > SET_FIRST_HOSTS)
		set_add(set - 1, slab);
}

/* The first position from @from on whose bit is not @value, or else @end. */
static inline size_t bits_skip(const shared_t *words, size_t from, size_t end,
			       bool value)
{
	for (; from < end; from = round_up(from + 1, 64)) {
		uint64_t others =
			(shared_load(&words[from / 64]) ^ -(uint64_t)value) >>
			from % 64;

		if (others)
			return min_size(from + first_one(others), end);
	}
	return end;
}

/* A @sign of 1 sets bits that are clear, and -1 clears bits that are set. */
static void bits_add(shared_t *words, size_t from, size_t end, uint64_t sign)
{
	for (; from < end; from = round_up(from + 1, 64))
		shared_add(
			&words[from / 64],
			sign * (ones(min_size(end - from, 64)) << from % 64));
}

/* Where the set bits start that come just before @end. */
static inline size_t bits_skip_back(const shared_t *words, size_t end)
{
	while (end) {
		size_t last = end - 1;
		size_t count = high_ones(shared_load(&words[last / 64])
					 << (63 - last % 64));

		end -= count;
		if (count <= last % 64)
			break;
	}
	return end;
}

/* The free objects on either side of @number, by their numbers. */
static inline struct range gap_at(uintptr_t slab, size_t bin, size_t number)
{
	return (struct range){ bits_skip_back(slab_bits(slab), number),
			       bits_skip(slab_bits(slab), number,
					 bin_shapes[bin].objects, true) };
}

/*
 * The shortest gap of @length or more, or an empty one. Offers the slab again
 * for what a guest there would leave. Every gap that could hold a guest reaches
 * one of the probes, so the time does not depend on how many others there are.
 */
static struct range slab_survey(uintptr_t slab, size_t bin, size_t length)
{
	size_t step = SMALL_MAX / bin_size(bin), longest = 0;
	struct range best = { 0, 0 }, gap = { 0, 0 };

	while (gap.end + step < bin_shapes[bin].objects) {
		size_t other;

		gap = gap_at(slab, bin, gap.end + step);
		other = range_size(gap);
		if (other >= length &&
		    (!best.end || other < range_size(best))) {
			other = range_size(best);
			best = gap;
		}
		longest = max_size(longest, other);
	}
	longest = max_size(longest, excess(range_size(best), length));
	slab_offer(slab, longest * bin_size(bin));
	return best;
}

/* The bound falls first, and readers trust the tail bits only in a host. */
static void slab_make_host(uintptr_t slab)
{
	slab_drop_bound(slab);
	for (size_t i = 0; i < TAIL_WORDS; i++)
		poke(slab_tails(slab)[i], 0);
}

/* The caller has @slab (S1), and loses it here. NULL if it has no room. */
static struct object *slab_lodge(uintptr_t slab, size_t bin, size_t size)
{
	size_t length = (size + bin_size(bin) - 1) / bin_size(bin);
	uint64_t state = shared_load(&map_page(slab)->slab_state);
	struct range gap = { 0, 0 };
	size_t first;

	if (slab_is_host(state) || slab_is_sparse(bin, state))
		gap = slab_survey(slab, bin, length);
	if (!gap.end || (uint32_t)state < length) {
		slab_put(slab, bin);
		return NULL;
	}
	first = gap.start;
	if (!slab_is_host(state))
		slab_make_host(slab);
	shared_add(&map_page(slab)->slab_state, SLAB_GUEST);
	bits_add(slab_bits(slab), first, first + length, UINT64_MAX);
	bits_add(slab_tails(slab), first + 1, first + length, 1);
	objects_unmark(slab + first * bin_size(bin), length, bin_size(bin));
	if (slab_count_taken(slab, bin, length))
		slab_put(slab, bin);
	return (struct object *)(slab + first * bin_size(bin));
}

/* A page stays in these sets when it changes hands, so each is checked. */
void *guest_alloc(const struct request *request)
{
	size_t set = set_for(request->size);

	for (size_t tries = 0; tries < HOSTS_MOST; tries++) {
		struct object *object;
		uintptr_t slab;
		size_t bin;

		while (!set_may_have_any(set) || !(slab = set_next(set, 0))) {
			if (set++ == SET_LAST_HOSTS)
				return NULL;
		}
		bin = map_kind(slab);
		if (!set_remove(set, slab) || bin == 1 || !bin_is_small(bin) ||
		    !set_remove(bin, slab))
			continue;
		object = slab_lodge(slab, bin, request->size);
		if (object)
			return request->zeroed ?
				       memset(object, 0, request->size) :
				       object;
	}
	return NULL;
}

/*
 * The set bits in a word of @tails from bit @number on. At the end of a word a
 * further call goes on with the next, and anywhere else it adds nothing.
 */
static inline size_t tails_skip(const shared_t *tails, size_t number)
{
	if (number / 64 >= TAIL_WORDS)
		return number;
	return number +
	       low_ones(shared_load(&tails[number / 64]) >> number % 64);
}

_Static_assert(GUEST_MAX / (2 * BIN_STEP) <= 4 * 64, "five words are enough");

size_t guest_length(size_t bin, const struct object *object)
{
	uintptr_t slab = (uintptr_t)object;
	size_t number = object_number(bin_shapes[bin].reciprocal, object), end;
	const struct leaf *leaf = map_known_leaf(slab);
	const shared_t *tails = leaf->objects[leaf_page(slab)] + TAIL_WORDS;

	if (likely(!slab_is_host(
		    shared_load(&leaf->pages[leaf_page(slab)].slab_state))))
		return 1;
	if (shared_load(&tails[number / 64]) >> number % 64 & 1)
		return 0;
	end = tails_skip(tails, tails_skip(tails, number + 1));
	end = tails_skip(tails, tails_skip(tails, end));
	return tails_skip(tails, end) - number;
}

void guest_free(size_t bin, struct object *object, size_t size)
{
	uintptr_t slab = round_down((uintptr_t)object, PAGE_BYTES);
	size_t first = object_number(bin_shapes[bin].reciprocal, object);
	size_t length = size / bin_size(bin);

	bits_add(slab_tails(slab), first + 1, first + length, UINT64_MAX);
	bits_add(slab_bits(slab), first, first + length, 1);
	shared_add(&map_page(slab)->slab_state, -SLAB_GUEST);
	slab_offer(slab, range_size(gap_at(slab, bin, first)) * bin_size(bin));
	slab_count_freed(slab, bin, length);
}
