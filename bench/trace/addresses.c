// SPDX-License-Identifier: MIT
/* Linear probing in a table that is at most half full. */
#include "addresses.h"

#include <stdlib.h>

static size_t home_of(const struct addresses *table, uint64_t address)
{
	return (address * 0x9e3779b97f4a7c15) >>
	       (64 - __builtin_ctzll(table->capacity));
}

/* The entry of @address, or the vacant one where it belongs. */
static struct resident *probe(const struct addresses *table, uint64_t address)
{
	size_t i = home_of(table, address);

	while (table->entries[i].pool && table->entries[i].address != address)
		i = (i + 1) & (table->capacity - 1);
	return &table->entries[i];
}

struct resident *addresses_find(const struct addresses *table, uint64_t address)
{
	struct resident *entry = table->count ? probe(table, address) : NULL;

	return entry && entry->pool ? entry : NULL;
}

static bool enlarge(struct addresses *table)
{
	struct addresses larger = *table;

	larger.capacity = table->capacity ? 2 * table->capacity : 16;
	larger.entries = calloc(larger.capacity, sizeof(*larger.entries));
	if (!larger.entries)
		return false;
	for (size_t i = 0; i < table->capacity; i++)
		if (table->entries[i].pool)
			*probe(&larger, table->entries[i].address) =
				table->entries[i];
	free(table->entries);
	*table = larger;
	return true;
}

bool addresses_put(struct addresses *table, const struct resident *resident)
{
	struct resident *entry;

	if (table->count >= table->capacity / 2 && !enlarge(table))
		return false;
	entry = probe(table, resident->address);
	table->count += !entry->pool;
	*entry = *resident;
	return true;
}

/* Moves later entries back into the gap, unless that is before their home. */
void addresses_remove(struct addresses *table, struct resident *resident)
{
	struct resident *entries = table->entries;
	size_t mask = table->capacity - 1;
	size_t gap = resident - entries;

	for (size_t i = (gap + 1) & mask; entries[i].pool; i = (i + 1) & mask) {
		size_t home = home_of(table, entries[i].address);

		if (((i - home) & mask) >= ((i - gap) & mask)) {
			entries[gap] = entries[i];
			gap = i;
		}
	}
	entries[gap].pool = 0;
	table->count--;
}
