/* SPDX-License-Identifier: MIT */
/* A hash table from addresses in the recorded program to what lies there. */
#ifndef TRACE_ADDRESSES_H
#define TRACE_ADDRESSES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct resident {
	uint64_t address;
	uint64_t generation; /* How often its pool had been made. */
	uint32_t pool;	     /* From 1; 0 marks a vacant entry. */
	uint32_t slot;
};

/* All zeroes is an empty table. free() its @entries when done. */
struct addresses {
	struct resident *entries;
	size_t capacity;
	size_t count;
};

/* The result, or NULL, is valid until the table is next changed. */
struct resident *addresses_find(const struct addresses *table,
				uint64_t address);

/* Replaces whatever was at that address. False if out of memory. */
bool addresses_put(struct addresses *table, const struct resident *resident);

void addresses_remove(struct addresses *table, struct resident *resident);

#endif
