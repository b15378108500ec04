// SPDX-License-Identifier: MIT
/* Taking memory back from a pool: a whole area, or a part of a joined one. */
#include "core/core.h"
#include "internal/call.h"
#include "internal/table.h"

/* Memory on its way out of an area. */
struct removal {
	struct area *area;
	uintptr_t start;
	uintptr_t end;
	struct block *from; /* Blocks cover this much of it. */
	struct block *to;
};

/* Cuts the range out of the one free block that holds it, if there is one. */
static bool removal_apply(struct pool *pool, const struct removal *cut)
{
	struct area old = *cut->area;
	uintptr_t old_end = area_end(cut->area);
	struct block *block = area_first_block(pool, cut->area);
	size_t before, after;

	while (block_next(block) <= cut->from)
		block = block_next(block);
	if (block_is_used(block) || block_next(block) < cut->to)
		return false;
	before = block_distance(block, cut->from);
	after = block_distance(cut->to, block_next(block));
	if ((before && before < BLOCK_MIN) || (after && after < BLOCK_MIN))
		return false;

	pool_disown(pool, block, cut->from, cut->to);
	tlsf_area_unlink(pool, cut->area);
	if (cut->start != old.start) {
		block_mark_end(cut->from, before);
		tlsf_area_link(pool, area_record(cut->from, old.start,
						 cut->start, false));
	}
	if (cut->end != old_end)
		tlsf_area_link(pool, area_record(area_marker(cut->area),
						 cut->end, old_end, false));
	return true;
}

/* Brings the table back from the stack, sized to the areas there are now. */
static bool table_unpark(struct pool *pool)
{
	struct block *home = pool_largest(pool);
	size_t span = BLOCK_MIN;
	struct area *area;

	for_each_area(area, pool)
		span = max_size(span, area_span(pool, area));
	if (!home ||
	    block_free_size(home) < table_block_size(table_classes_for(span)))
		return false;
	tlsf_table_move(pool, NULL, home, true, table_classes_for(span));
	pool_count_taken(pool, 0);
	return true;
}

/* The table waits on the stack while the memory that it was in is removed. */
static NOINLINE bool removal_apply_under_table(struct pool *pool,
					       const struct removal *cut)
{
	struct addition undo = { .start = cut->start,
				 .end = cut->end,
				 .mapped = cut->area->mapped };
	bool left_below = cut->start != cut->area->start;
	bool left_above = cut->end != area_end(cut->area);
	struct block *table = table_block(pool);
	struct block *parked[CLASS_COUNT];
	bool removed;

	tlsf_table_copy(pool, &parked[CLASS_FIRST], pool->classes);
	pool_release(pool, table, block_word(table));
	removed = removal_apply(pool, cut);
	if (table_unpark(pool))
		return removed;

	/* It fitted before, so it fits again once the removal is undone. */
	undo.below = left_below ? (struct area *)cut->from : NULL;
	undo.above = left_above ? cut->area : NULL;
	tlsf_area_join(pool, &undo);
	table_unpark(pool);
	return false;
}

/* Whether a block other than the table is in use in the range. */
static bool removal_is_busy(const struct pool *pool, const struct removal *cut)
{
	struct block *block;

	for_each_block(block, pool, cut->area) {
		if (block_is_used(block) && block != table_block(pool) &&
		    block < cut->to && block_next(block) > cut->from)
			return true;
	}
	return false;
}

bool tlsf_area_remove(struct pool *pool, struct area *area, uintptr_t start,
		      uintptr_t end)
{
	struct block *first = area_first_block(pool, area);
	struct block *table = table_block(pool);
	struct removal cut = {
		.area = area,
		.start = start,
		.end = end,
		.from = start == area->start ? first : marker_before(start),
		.to = end == area_end(area) ? area_marker(area) :
					      first_block_from(end),
	};

	if (start == area->start ? area_holds(area, pool) :
				   cut.from < block_at(first, BLOCK_MIN))
		return false;
	if (end != area_end(area) &&
	    block_at(cut.to, BLOCK_MIN) > area_marker(area))
		return false;
	if (cut.to < block_at(cut.from, BLOCK_MIN) ||
	    removal_is_busy(pool, &cut))
		return false;
	if (table < block_at(cut.to, BLOCK_MIN) &&
	    block_at(block_next(table), BLOCK_MIN) > cut.from)
		return removal_apply_under_table(pool, &cut);
	return removal_apply(pool, &cut);
}

EXPORT int tlsf_pool_remove_area(void *pool, void *memory, size_t size)
{
	struct call call = call_enter(pool);
	uintptr_t start = (uintptr_t)memory;
	struct area *area;
	bool removed;

	call_flush(&call);
	area = tlsf_area_from(call.pool, start);
	removed = area && !area->mapped && area_holds(area, memory) &&
		  size >= BLOCK_MIN && size <= area_end(area) - start &&
		  tlsf_area_remove(call.pool, area, start, start + size);
	if (removed)
		pool_note(call.pool, AREA_REMOVED, start, start + size);
	call_leave(&call);
	return removed ? 0 : -1;
}
