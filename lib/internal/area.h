/* SPDX-License-Identifier: MIT */
/*
 * Areas: the stretches of memory that a pool was given. Each ends in a record,
 * which is the payload of its end marker. The table of list heads is a used
 * block like any other, kept at the edge of an area so that it splits nothing.
 *
 *   first  | struct pool | blocks ........ | table | 0 | struct area |
 *   later  | blocks .............................. | 0 | struct area |
 *
 * I8  Areas never overlap, and their records form a search tree by address.
 */
#ifndef TLSF_AREA_H
#define TLSF_AREA_H

#include "../core/pool.h"

/* As wide as the record has room for. */
#if WORD_BITS == 64
typedef uint32_t area_seal_t;
#else
typedef uint16_t area_seal_t;
#endif

struct area {
	struct area *lower;
	struct area *higher;
	uintptr_t start; /* As the caller gave it. */
	uint8_t slack;	 /* Bytes of the area left after this record. */
	uint8_t mapped;	 /* The library's own mapping, to be unmapped whole. */
	area_seal_t seal;
};

/* The most that an area spends on other things than its blocks. */
#define AREA_OVERHEAD (sizeof(struct area) + 2 * BLOCK_ALIGN + BLOCK_HEADER)

static inline uintptr_t area_end(const struct area *area)
{
	return (uintptr_t)(area + 1) + area->slack;
}

static inline struct block *area_marker(const struct area *area)
{
	return block_at(area, 0);
}

static inline bool area_holds(const struct area *area, const void *address)
{
	return (uintptr_t)address >= area->start &&
	       (uintptr_t)address < area_end(area);
}

static inline struct block *first_block_from(uintptr_t start)
{
	return (struct block *)round_up(start + BLOCK_HEADER, BLOCK_ALIGN);
}

static inline struct block *marker_before(uintptr_t end)
{
	return (struct block *)round_down(end - sizeof(struct area),
					  BLOCK_ALIGN);
}

static inline struct block *area_first_block(const struct pool *pool,
					     const struct area *area)
{
	return first_block_from(area_holds(area, pool) ? (uintptr_t)(pool + 1) :
							 area->start);
}

/* The size of the one block that could fill @area. */
static inline size_t area_span(const struct pool *pool, const struct area *area)
{
	return block_distance(area_first_block(pool, area), area);
}

static inline area_seal_t area_seal(const struct area *area)
{
	size_t seal = seal_mix((uintptr_t)area, area->start);

	seal = seal_mix(seal, (uintptr_t)area->lower);
	seal = seal_mix(seal, (uintptr_t)area->higher);
	return (area_seal_t)seal_mix(seal, 2u * area->slack + area->mapped);
}

/* Writes the record after the end marker @marker. Leaves it out of the tree. */
static inline struct area *area_record(struct block *marker, uintptr_t start,
				       uintptr_t end, bool mapped)
{
	struct area *area = (struct area *)marker;

	area->lower = NULL;
	area->higher = NULL;
	area->start = start;
	area->slack = (uint8_t)(end - (uintptr_t)(area + 1));
	area->mapped = mapped;
	area->seal = area_seal(area);
	return area;
}

/* pool_area_tree.c */

void tlsf_area_link(struct pool *pool, struct area *area);
void tlsf_area_unlink(struct pool *pool, struct area *area);

/* The lowest area that ends past @address, or NULL. */
struct area *tlsf_area_from(const struct pool *pool, uintptr_t address);

/* The area in which a block could be at @ptr, or NULL. */
struct area *tlsf_area_holding(const struct pool *pool, const void *ptr);

#define for_each_area(area, pool)                        \
	for ((area) = tlsf_area_from((pool), 0); (area); \
	     (area) = tlsf_area_from((pool), area_end(area)))

#define for_each_block(block, pool, area)                \
	for ((block) = area_first_block((pool), (area)); \
	     (block) != area_marker(area); (block) = block_next(block))

/* pool_area_add.c */

/* add_new_area() under the caller's lock. */
size_t tlsf_area_add(struct pool *pool, void *memory, size_t size, bool mapped);

/* Memory on its way into a pool. */
struct addition {
	uintptr_t start;
	uintptr_t end;
	bool mapped;
	struct area *below; /* The areas to join, or NULL. */
	struct area *above;
};

/*
 * Returns the joined area. The new block goes through pool_adopt(), and the
 * table is left to the caller.
 */
struct area *tlsf_area_join(struct pool *pool, const struct addition *add);

/* pool_area_remove.c: takes @start up to @end, in @area, out of the pool. */
bool tlsf_area_remove(struct pool *pool, struct area *area, uintptr_t start,
		      uintptr_t end);

#endif
