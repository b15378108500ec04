/* SPDX-License-Identifier: MIT */
/*
 * The address map: what is at an address, answered without touching it. A leaf
 * describes a window of 64 MiB. Leaves are mapped on demand, never unmapped,
 * and hang off a table by the low bits of their window, so only heaps that
 * spread over more than 256 GiB have chains.
 */
#ifndef PRELOAD_MAP_H
#define PRELOAD_MAP_H

#include "base.h"

#define SLAB_SHIFT 14
#define SLAB_SIZE ((size_t)1 << SLAB_SHIFT)

/* Regions and heaps deal in units, which no page is larger than. */
#define UNIT_SHIFT 16
#define UNIT_SIZE ((size_t)1 << UNIT_SHIFT)

#define WINDOW_SHIFT 26
#define WINDOW_SIZE ((size_t)1 << WINDOW_SHIFT)
#define ROOT_SLOTS (WORD_BITS == 64 ? 4096 : 64)

/* Each member is an id plus one, or 0. */
struct unit {
	uint16_t region;
	uint16_t span_starts; /* A span of this heap starts with the unit. */
	uint16_t span_ends;   /* One ends with it. */
	uint16_t unmapped;    /* Not 0 if the unit was a region's. */
};

/* One for every SLAB_SIZE bytes. Out of line, since aligned headers collide. */
struct slab {
	/* What slab_holds() reads. No pointer passes while limit is 0. */
	_Alignas(CACHE_LINE) uintptr_t start;
	uintptr_t reciprocal;
	uint32_t limit;
	uint16_t bin;
	uint16_t heap_id;

	uint32_t state; /* Shared without a lock: see slab.h. */
	uint16_t carved;
	uint16_t size;
	union {
		struct { /* In the heap's ring of slabs with free objects. */
			struct slab *next;
			struct slab *prev;
		};
		size_t huge_size; /* A huge block starts here instead. */
	};
	_Alignas(BLOCK_ALIGN) struct block queued;
};

_Static_assert(sizeof(struct slab) == CACHE_LINE, "a slab's record is a line");

struct leaf {
	uintptr_t window;
	struct leaf *next;
	struct unit units[WINDOW_SIZE / UNIT_SIZE];
	struct slab slabs[WINDOW_SIZE / SLAB_SIZE];
};

extern HIDDEN struct leaf *map_root[ROOT_SLOTS];

/* The first leaf of the chain that @address belongs in, or NULL. */
static inline struct leaf *map_first_leaf(uintptr_t address)
{
	return __atomic_load_n(&map_root[address / WINDOW_SIZE % ROOT_SLOTS],
			       __ATOMIC_ACQUIRE);
}

static inline struct leaf *map_leaf(uintptr_t address)
{
	struct leaf *leaf = map_first_leaf(address);

	while (leaf && unlikely(leaf->window != address / WINDOW_SIZE))
		leaf = __atomic_load_n(&leaf->next, __ATOMIC_ACQUIRE);
	return leaf;
}

static inline struct slab *leaf_slab(struct leaf *leaf, uintptr_t address)
{
	return &leaf->slabs[address % WINDOW_SIZE / SLAB_SIZE];
}

static inline struct unit *leaf_unit(struct leaf *leaf, uintptr_t address)
{
	return &leaf->units[address % WINDOW_SIZE / UNIT_SIZE];
}

/* These two are for addresses known to have a leaf. */

static inline struct slab *map_slab(uintptr_t address)
{
	return leaf_slab(map_leaf(address), address);
}

static inline struct unit *map_unit(uintptr_t address)
{
	return leaf_unit(map_leaf(address), address);
}

/* Whether @address is in a region, and so can be read. */
static inline bool map_has(uintptr_t address)
{
	struct leaf *leaf = map_leaf(address);

	return leaf && peek(leaf_unit(leaf, address)->region);
}

/* Makes sure that all of @range has leaves. */
bool map_cover(struct range range);

/* For mremap(), which cannot be undone: a leaf in hand before it is needed. */
struct leaf *map_take_spare(void);
void map_cover_with(uintptr_t address, struct leaf *spare);

/* Calls @visit for the records that describe @range. */
void map_visit_records(struct range range, void (*visit)(struct range records));

#endif
