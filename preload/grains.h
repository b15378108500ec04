/* SPDX-License-Identifier: MIT */
/*
 * A set of up to GRAINS numbers from which threads take runs without a lock.
 * The fixed size is what makes a search constant work.
 */
#ifndef PRELOAD_GRAINS_H
#define PRELOAD_GRAINS_H

#include "base.h"

#define GRAINS 1024

struct grains {
	/* No run is longer than the low half. The high half counts changes. */
	uint32_t hint;
	size_t words[GRAINS / WORD_BITS];
};

struct run {
	size_t first;
	size_t count; /* 0 for no run. */
};

static inline bool grains_may_have(const struct grains *set, size_t count)
{
	return (uint16_t)peek(set->hint) >= count;
}

static inline size_t grains_total(const struct grains *set)
{
	size_t total = 0;

	for (size_t word = 0; word < ARRAY_SIZE(set->words); word++)
		total += (size_t)__builtin_popcountl(peek(set->words[word]));
	return total;
}

void grains_put(struct grains *set, struct run run);

/* How many in a row the set has from @first on, counting up to @most. */
size_t grains_count(const struct grains *set, size_t first, size_t most);

/* The same, going down from the one before @end. */
size_t grains_count_before(const struct grains *set, size_t end, size_t most);

/* Takes all of @run, or none of it. */
bool grains_claim(struct grains *set, struct run run);

/* Takes the lowest run of at least @least, and of it at most @most. */
struct run grains_take(struct grains *set, size_t least, size_t most);

#endif
