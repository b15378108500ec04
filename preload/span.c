// SPDX-License-Identifier: MIT
#include "span.h"

#include "core.h"
#include "settings.h"
#include "stats.h"
#include "system.h"

/* A heap takes an eighth of its size at a time, within these bounds. */
#define STEP_MIN (256 * KIB)
#define STEP_MAX MIB

/* Free memory that a heap keeps beside a share of what it has in use. */
#define SLACK_MIN MIB
#define SLACK_SHARE 8

/*
 * Cutting grains out of a hole leaves fringes that serve less than the hole
 * did. So only holes this large are cut, until the heap is mostly empty.
 */
#define HOLE_LARGE (4 * MIB)

/* A block up to this size can come and go without its grains doing so. */
#define CHURN_MAX (4 * MIB)

/* A free block's footer must not cover the seal that object_bury() wrote. */
#define USER_MIN (sizeof(struct object) + WORD)

/* Checks for the core */

static inline bool link_is_readable(const void *link)
{
	return !((uintptr_t)link % WORD) && map_has((uintptr_t)link);
}

static inline void pool_verify_links(struct pool *pool, struct block *block)
{
	struct block *next = block->next;
	struct block **pprev = block->pprev;

	if (unlikely((block_distance(pool->heads, pprev) / WORD >=
			      pool->classes &&
		      !link_is_readable(pprev)) ||
		     *pprev != block ||
		     (next != &pool->sentinel &&
		      (!link_is_readable(&next->pprev) ||
		       next->pprev != &block->next))))
		tlsf_report_misuse(TLSF_BAD_LINK, block_object(block), 0);
}

static inline void pool_verify_prev(struct block *block)
{
	const struct block *prev = block_prev(block);

	if (unlikely(!link_is_readable(block_header(prev)) ||
		     block_free_size(prev) != *block_prev_footer(block)))
		tlsf_report_misuse(TLSF_BAD_HEADER, block_object(block), 0);
}

/* Spans */

static uint16_t heap_mark(const struct heap *heap)
{
	return (uint16_t)(heap->id + 1);
}

static bool span_starts_at(const struct heap *heap, uintptr_t address)
{
	return !(address % UNIT_SIZE) &&
	       peek(map_unit(address)->span_starts) == heap_mark(heap);
}

static void span_set_start(uintptr_t address, uint16_t mark)
{
	poke(map_unit(address)->span_starts, mark);
}

static void span_set_end(uintptr_t address, uint16_t mark)
{
	poke(map_unit(address - 1)->span_ends, mark);
}

static struct block *span_marker(uintptr_t end)
{
	return (struct block *)(end - TAG_SIZE);
}

void span_cover(struct heap *heap, size_t size)
{
	size_t covered = heap->pool.classes;

	if (class_of(size) < covered)
		return;
	pool_set_table(&heap->pool, &heap->heads[CLASS_FIRST],
		       class_of(size) + 1);
	pool_clear_heads(&heap->pool, covered);
}

static void span_add(struct heap *heap, struct span span)
{
	struct range range = span.range;
	const struct region *region = region_of(range.start);
	struct block *low = span_first_block(range.start);
	struct block *high = span_marker(range.end);
	size_t prev_free = 0;

	span_cover(heap, region->size);
	if (range.start != region->start && map_has(range.start - 1) &&
	    peek(map_unit(range.start - 1)->span_ends) == heap_mark(heap) &&
	    region_of(range.start - 1) == region) {
		span_set_end(range.start, 0);
		low = span_marker(range.start);
		prev_free = block_word(low) & BLOCK_PREV_FREE;
	} else {
		span_set_start(range.start, heap_mark(heap));
	}
	if (range.end != region->start + region->size &&
	    span_starts_at(heap, range.end) && region_of(range.end) == region) {
		span_set_start(range.end, 0);
		high = span_first_block(range.end);
	} else {
		span_set_end(range.end, heap_mark(heap));
		block_mark_end(high, false);
	}
	pool_adopt(&heap->pool, low, block_distance(low, high), prev_free);

	/* Headers, links and the footer land within BLOCK_MIN of the ends. */
	if (span.clean)
		heap->zeros =
			(struct range){ range.end - span.clean + BLOCK_MIN,
					range.end - BLOCK_MIN };
}

/* The addresses that can leave with the free @block, in whole grains. */
static struct range span_cuttable(const struct heap *heap,
				  const struct block *block)
{
	const struct block *next = block_next(block);
	uintptr_t start = (uintptr_t)block + TAG_SIZE;
	uintptr_t end = (uintptr_t)next + TAG_SIZE;

	if (span_starts_at(heap, (uintptr_t)block - SPAN_EDGE))
		start = (uintptr_t)block - SPAN_EDGE;
	else if (start % UNIT_SIZE)
		start += BLOCK_MIN;
	if (block_size(next))
		end -= BLOCK_ALIGN + BLOCK_MIN;
	return region_grains_within((struct range){ start, end });
}

/* Gives back the last @most bytes that @block can spare, or its last grain. */
static bool span_give(struct heap *heap, struct block *block, size_t most)
{
	struct range range;
	struct block *from, *to;

	if (!block || block_free_size(block) < UNIT_SIZE - BLOCK_ALIGN)
		return false;
	range = span_cuttable(heap, block);
	most = max_size(most, bit(region_of((uintptr_t)block)->grain_shift));
	if (range_size(range) > most)
		range = region_grains_within(
			(struct range){ range.end - most, range.end });
	if (!range_size(range))
		return false;

	from = span_starts_at(heap, range.start) ? block :
						   span_marker(range.start);
	to = block_next(block) == span_marker(range.end) ?
		     block_next(block) :
		     span_first_block(range.end);
	pool_disown(&heap->pool, block, from, to);
	if (from == span_marker(range.start)) {
		block_mark_end(from, from != block);
		span_set_end(range.start, heap_mark(heap));
	} else {
		span_set_start(range.start, 0);
	}
	if (to == span_marker(range.end))
		span_set_end(range.end, 0);
	else
		span_set_start(range.end, heap_mark(heap));
	heap->zeros = (struct range){ 0, 0 };
	region_give(range);
	return true;
}

/* Free bytes beyond those that a pool needs to keep fragmentation down. */
static size_t heap_surplus(const struct heap *heap)
{
	return excess(pool_free_bytes(&heap->pool),
		      SLACK_MIN + heap->pool.used / SLACK_SHARE);
}

/* A reserve is never dropped, so there only sharing is a reason to give. */
static inline size_t heap_hole_least(struct heap *heap)
{
	size_t used = heap->pool.used;

	if (settings.reserve)
		return clamp_size(settings.reserve / 16, SLACK_MIN, HOLE_LARGE);
	if (pool_free_bytes(&heap->pool) > SLACK_MIN + used + used / 2)
		heap->shrinking = true;
	return heap->shrinking ? 0 : HOLE_LARGE;
}

/* Gives more than the surplus, so that it is not due again at once. */
static NOINLINE void span_give_surplus(struct heap *heap, struct block *merged,
				       size_t freed)
{
	size_t least = heap_hole_least(heap);
	size_t most = heap_surplus(heap) + SLACK_MIN / 2;
	struct block *largest;

	if (merged && block_free_size(merged) >= least)
		span_give(heap, merged,
			  block_free_size(merged) <= most + SLACK_MIN ?
				  SIZE_MAX :
				  most);
	if (!heap->shrinking || !heap_surplus(heap))
		return;
	largest = pool_largest(&heap->pool);
	span_give(heap, largest, freed + STEP_MAX);
}

static size_t heap_step(const struct heap *heap)
{
	return clamp_size(heap->pool.capacity / 8, STEP_MIN, STEP_MAX);
}

/* Adds a span taken for the sake of its first @needed bytes. */
static bool span_grow_by(struct heap *heap, struct span span, size_t needed)
{
	size_t size = range_size(span.range);
	size_t used = heap->pool.used;

	if (!size)
		return false;
	if (span.clean && settings_keep_all() && size > needed)
		system_prefault((struct range){
			span.range.start + excess(needed, UNIT_SIZE),
			span.range.end });
	span_add(heap, span);
	heap->shrinking = false;
	heap->give_below =
		needed > CHURN_MAX ? SIZE_MAX : excess(used, STEP_MIN);
	stats_note_use(needed);
	return true;
}

static size_t block_size_for_user(size_t size)
{
	return block_size_for(max_size(size, USER_MIN) + TAG_SIZE);
}

bool span_grow(struct heap *heap, size_t size, size_t align,
	       struct span (*take)(size_t least, size_t most))
{
	size_t least =
		block_size_for_user(size) + align_slack(align) + BLOCK_ALIGN;

	/* What could not serve this request may join up with free grains. */
	if (pool_free_bytes(&heap->pool) > HOLE_LARGE &&
	    least > HOLE_LARGE / 2 &&
	    block_free_size(pool_largest(&heap->pool)) > HOLE_LARGE / 2)
		span_give(heap, pool_largest(&heap->pool), SIZE_MAX);
	return span_grow_by(heap, take(least, max_size(least, heap_step(heap))),
			    least);
}

bool span_rejoin(struct heap *heap, size_t size)
{
	return span_grow_by(heap, region_take_nearly(block_size_for_user(size)),
			    size);
}

/* Blocks */

/* Everything up to the links of whatever follows @block may now be written. */
static inline void zeros_consume(struct heap *heap, const struct block *block)
{
	uintptr_t end = (uintptr_t)(block_next(block) + 1);

	if (end > heap->zeros.start &&
	    (uintptr_t)block < heap->zeros.end + BLOCK_MIN)
		heap->zeros.start = min_size(end, heap->zeros.end);
}

struct object *span_alloc(struct heap *heap, size_t size, size_t align,
			  struct range *zeros)
{
	size_t need = block_size_for_user(size);
	struct block *block =
		align > BLOCK_ALIGN ?
			pool_alloc_aligned(&heap->pool, need, align, TAG_SIZE) :
			pool_alloc(&heap->pool, need - BLOCK_HEADER);

	if (unlikely(!block))
		return NULL;
	if (zeros)
		*zeros = heap->zeros;
	zeros_consume(heap, block);
	return block_object(block);
}

void span_free(struct heap *heap, struct block *block)
{
	struct pool *pool = &heap->pool;
	size_t size = block_size(block);

	pool_free(pool, block);
	if (pool->used < heap->give_below && heap_surplus(heap)) {
		bool merged =
			block_distance(pool->rest, block) < pool->rest_size;

		span_give_surplus(heap, merged ? pool->rest : block, size);
	}
}

/* Takes more grains if @block, with the room after it, ends its span. */
static bool span_extend(struct heap *heap, struct block *block, size_t need)
{
	size_t have = block_size(block) + block_room_after(block);
	struct block *marker = block_at(block, have);

	return !block_size(marker) &&
	       span_grow_by(heap,
			    region_take_at((uintptr_t)marker + TAG_SIZE,
					   max_size(need - have, STEP_MIN)),
			    need - have);
}

bool span_resize(struct heap *heap, struct block *block, size_t size)
{
	size_t need = block_size_for_user(size);
	size_t freed = excess(block_size(block), need);

	while (!pool_resize(&heap->pool, block, need)) {
		if (!span_extend(heap, block, need))
			return false;
	}
	zeros_consume(heap, block);
	if (need > CHURN_MAX)
		heap->give_below = SIZE_MAX;
	if (freed > UNIT_SIZE && heap_surplus(heap))
		span_give_surplus(heap, heap->pool.rest, freed);
	return true;
}

/* Whole heaps */

/* @visit may cut up its block, as long as the pieces are smaller. */
static bool visit_free_blocks(struct heap *heap, size_t least,
			      bool (*visit)(struct heap *heap,
					    struct block *block))
{
	struct pool *pool = &heap->pool;
	bool any = pool->rest && visit(heap, pool->rest);

	for (size_t index = class_of(least); index < pool->classes; index++) {
		struct block *next;

		for (struct block *block = pool->heads[index];
		     block != &pool->sentinel; block = next) {
			pool_verify_links(pool, block);
			next = block->next;
			any |= visit(heap, block);
		}
	}
	return any;
}

static bool block_give(struct heap *heap, struct block *block)
{
	return span_give(heap, block, SIZE_MAX);
}

void span_give_all(struct heap *heap)
{
	visit_free_blocks(heap, UNIT_SIZE - BLOCK_ALIGN, block_give);
}

static bool block_purge(struct heap *heap, struct block *block)
{
	size_t page = system_page_size();
	struct range hole = {
		round_up((uintptr_t)(block_object(block) + 1), page),
		round_down((uintptr_t)block_prev_footer(block_next(block)),
			   page)
	};

	(void)heap;
	return hole.start < hole.end && !region_of(hole.start)->pinned &&
	       system_purge(hole);
}

bool span_purge_holes(struct heap *heap)
{
	return visit_free_blocks(heap, system_page_size(), block_purge);
}
