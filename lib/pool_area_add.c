// SPDX-License-Identifier: MIT
/* Adding memory to a pool, joined to the areas that it touches. */
#include "core/core.h"
#include "internal/asan.h"
#include "internal/call.h"
#include "internal/table.h"

#define REFUSED ((size_t)-1)

/* The new block runs from here: over the record of the area below, if any. */
static struct block *addition_low(const struct addition *add)
{
	return add->below ? area_marker(add->below) :
			    first_block_from(add->start);
}

/* Where the new block starts once it is merged. */
static struct block *addition_merged(const struct addition *add)
{
	struct block *low = addition_low(add);

	return add->below ? block_merged(low) : low;
}

static struct block *addition_high(const struct addition *add)
{
	return add->above ? first_block_from(add->end) :
			    marker_before(add->end);
}

static size_t addition_span(const struct pool *pool, const struct addition *add)
{
	return block_distance(add->below ? area_first_block(pool, add->below) :
					   addition_low(add),
			      add->above ? area_marker(add->above) :
					   addition_high(add));
}

/* Returns false if @add overlaps the pool. */
static bool addition_find_neighbours(const struct pool *pool,
				     struct addition *add)
{
	struct area *below = tlsf_area_from(pool, add->start - 1);
	struct area *above = tlsf_area_from(pool, add->start);

	if (above && above->start < add->end)
		return false;
	if (add->mapped)
		return true;
	if (below && area_end(below) == add->start && !below->mapped)
		add->below = below;
	if (above && above->start == add->end && !above->mapped &&
	    !area_holds(above, pool))
		add->above = above;
	return true;
}

/* The free bytes from @low to @high once merged, with a table they touch. */
static size_t room_around(const struct pool *pool, const struct block *low,
			  const struct block *high)
{
	const struct block *table = table_block(pool);
	size_t room = block_distance(low, high);

	if (block_next(table) == low || table == high)
		room += block_size(table);
	return room;
}

/* Whether the new block is large enough, and a larger table would fit. */
static bool addition_fits(const struct pool *pool, const struct addition *add)
{
	struct block *low = addition_low(add);
	struct block *high = addition_high(add);
	const struct block *largest = pool_largest(pool);
	size_t span = addition_span(pool, add);
	size_t table_size;

	if ((uintptr_t)high < (uintptr_t)low + BLOCK_MIN || span >= BLOCK_LIMIT)
		return false;
	if (table_classes_for(span) <= pool->classes)
		return true;

	/* Twice, as another block of its class may come to hide the largest. */
	table_size = table_block_size(table_classes_for(span));
	if (largest && block_free_size(largest) >= 2 * table_size)
		return true;
	if (add->above && !block_is_used(high))
		high = block_next(high);
	return room_around(pool, addition_merged(add), high) >= table_size;
}

struct area *tlsf_area_join(struct pool *pool, const struct addition *add)
{
	struct block *low = addition_low(add);
	struct block *high = addition_high(add);
	uintptr_t start = add->start;
	uintptr_t end = add->end;
	size_t prev_free = 0;
	struct area *area;

	if (add->below) {
		start = add->below->start;
		prev_free = block_word(low) & BLOCK_PREV_FREE;
		tlsf_area_unlink(pool, add->below);
	}
	if (add->above) {
		end = area_end(add->above);
		tlsf_area_unlink(pool, add->above);
	} else {
		block_mark_end(high, false);
	}
	area = area_record(add->above ? area_marker(add->above) : high, start,
			   end, add->mapped);
	tlsf_area_link(pool, area);
	pool_adopt(pool, low, block_distance(low, high), prev_free);
	return area;
}

static bool table_fits(const struct pool *pool, const struct block *home,
		       size_t classes)
{
	return room_around(pool, home, block_next(home)) >=
	       table_block_size(classes);
}

/* Moves the table to an edge of @area, else to @home, else to where it fits. */
static void table_move_aside(struct pool *pool, struct area *area,
			     struct block *home, size_t classes)
{
	struct block *marker = area_marker(area);
	struct block *first = area_first_block(pool, area);
	bool to_end = block_prev_is_free(marker) &&
		      table_fits(pool, block_prev(marker), classes);

	if (to_end)
		home = block_prev(marker);
	else if (!block_is_used(first) && table_fits(pool, first, classes))
		home = first;
	else if (!table_fits(pool, home, classes))
		home = pool_largest(pool);
	tlsf_table_move(pool, table_block(pool), home, to_end, classes);
}

size_t tlsf_area_add(struct pool *pool, void *memory, size_t size, bool mapped)
{
	struct addition add = { .start = (uintptr_t)memory,
				.end = (uintptr_t)memory + size,
				.mapped = mapped };
	size_t free_before = pool_free_bytes(pool);
	struct block *merged;
	struct area *area;
	size_t classes;
	bool in_the_way;

	if (!memory || !pool->areas || size < BLOCK_MIN ||
	    size >= BLOCK_LIMIT || add.end < add.start ||
	    !addition_find_neighbours(pool, &add))
		return REFUSED;
	if (!addition_fits(pool, &add)) {
		add.below = NULL;
		add.above = NULL;
		if (!addition_fits(pool, &add))
			return REFUSED;
	}

	asan_claim(memory, size);
	in_the_way = block_next(table_block(pool)) == addition_low(&add) ||
		     table_block(pool) == addition_high(&add);
	merged = addition_merged(&add);
	area = tlsf_area_join(pool, &add);
	classes = table_classes_for(area_span(pool, area));
	if (in_the_way || classes > pool->classes)
		table_move_aside(pool, area, merged,
				 max_size(classes, pool->classes));
	pool_count_taken(pool, 0);
	pool_note(pool, AREA_ADDED, add.start, add.end);

	/* A larger table can take more than a small area gives. */
	return max_size(pool_free_bytes(pool), free_before) - free_before;
}

EXPORT size_t add_new_area(void *area, size_t size, void *pool)
{
	struct call call = call_enter(pool);
	size_t gained = tlsf_area_add(call.pool, area, size, false);

	call_leave(&call);
	return gained;
}
