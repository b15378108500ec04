// SPDX-License-Identifier: MIT
/*
 * Finds the blocks that split the space which a refused request needed. This
 * goes by the recorded addresses, so it shows the pool as it really was.
 *
 * A trace has the sizes that were asked for, and a block may be a little
 * larger. Each estimate errs so that the request would surely fit where we say.
 */
#include <sys/param.h>

#include "array.h"
#include "pools.h"

static int by_address(const void *left, const void *right)
{
	const struct tenant *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* The live blocks in order of address, and the free bytes at their two ends. */
struct layout {
	const struct pool *pool;
	struct target source;
	const struct tenant *blocks;
	size_t count;
	uint64_t widest; /* No free block is larger. */
	uint64_t free_below;
	uint64_t free_above;
};

static uint64_t less(uint64_t bytes, uint64_t taken)
{
	return bytes - MIN(bytes, taken);
}

static uint64_t word_of(const struct layout *layout)
{
	return layout->source.bits / 8;
}

static uint64_t least_block(const struct layout *layout)
{
	return MAX(4 * word_of(layout), layout->source.align);
}

/* What a block of @size takes, with its header and any guards. */
static uint64_t block_for(const struct layout *layout, uint64_t size)
{
	uint64_t bytes = MIN(size, UINT64_MAX / 4) + word_of(layout);

	if (layout->pool->traits & TRAIT_CHECKED)
		bytes += least_block(layout) + 4 * word_of(layout);
	return MAX(roundup(bytes, layout->source.align), least_block(layout));
}

static uint64_t owned_block_for(const struct layout *layout, uint64_t size)
{
	return block_for(layout,
			 MIN(size, UINT64_MAX / 4) + (layout->pool->has_owners ?
							      word_of(layout) :
							      0));
}

/* A block keeps what is left of a free one, if that is too little to list. */
static uint64_t latest_end(const struct layout *layout, size_t i)
{
	return layout->blocks[i].address +
	       owned_block_for(layout, layout->blocks[i].size) +
	       least_block(layout) - layout->source.align;
}

static uint64_t earliest_end(const struct layout *layout, size_t i)
{
	return layout->blocks[i].address +
	       block_for(layout, layout->blocks[i].size);
}

/*
 * A gap that is wider than any free block holds something unknown: the end of
 * an area, or blocks that were made before a capture began.
 */
static bool is_walled_below(const struct layout *layout, size_t i)
{
	return i && less(layout->blocks[i].address, latest_end(layout, i - 1)) >
			    layout->widest;
}

/* Where the free block would start that block @i became part of. */
static uint64_t merged_start(const struct layout *layout, size_t i)
{
	uint64_t start = layout->blocks[i].address;

	if (!i)
		return start - layout->free_below;
	if (is_walled_below(layout, i) ||
	    start < earliest_end(layout, i - 1) + least_block(layout))
		return start;
	return MIN(start, latest_end(layout, i - 1));
}

static uint64_t merged_end(const struct layout *layout, size_t i)
{
	if (i + 1 == layout->count)
		return earliest_end(layout, i) + layout->free_above;
	return is_walled_below(layout, i + 1) ? earliest_end(layout, i) :
						layout->blocks[i + 1].address;
}

/* The ends also hold the pool's own records, so only what was used is sure. */
static void find_free_ends(struct layout *layout, uint64_t free)
{
	const struct ledger *ledger = &layout->pool->ledger;
	uint64_t below = less(layout->blocks->address, ledger->lowest);
	uint64_t above =
		less(ledger->highest, earliest_end(layout, layout->count - 1));

	free = less(free, below);
	if (layout->pool->script.largest_shift)
		free = less(free, (UINT64_C(1)
				   << layout->pool->script.largest_shift) +
					  least_block(layout));
	for (size_t i = 1; i < layout->count; i++) {
		uint64_t gap = less(layout->blocks[i].address,
				    earliest_end(layout, i - 1));

		if (gap >= least_block(layout))
			free = less(free, gap);
	}
	above = MAX(above, free);
	layout->free_below = below <= layout->widest ? below : 0;
	layout->free_above = above <= layout->widest ? above : 0;
}

/* Slides a window over the blocks, and keeps the best that is wide enough. */
static void find_splitters(const struct layout *layout, struct refusal *refusal,
			   uint64_t need)
{
	const struct tenant *blocks = layout->blocks;
	uint64_t bytes = 0, fewest_bytes = 0;
	size_t first = 0;

	for (size_t last = 0; last < layout->count; last++) {
		uint64_t end = merged_end(layout, last);

		if (is_walled_below(layout, last)) {
			first = last;
			bytes = 0;
		}
		bytes += blocks[last].size;
		for (; first <= last; bytes -= blocks[first++].size) {
			size_t count = last - first + 1;

			if (less(end, merged_start(layout, first)) < need)
				break;
			if (refusal->splitter_count &&
			    (count == refusal->splitter_count ?
				     bytes >= fewest_bytes :
				     count > refusal->splitter_count))
				continue;
			refusal->splitter_count = count;
			fewest_bytes = bytes;
			for (size_t i = 0; i < MIN(count, SPLITTERS_KEPT); i++)
				refusal->splitters[i] = blocks[first + i];
		}
	}
}

static bool explain(const struct pool *pool, struct refusal *refusal,
		    struct target source)
{
	struct layout layout = { .pool = pool, .source = source };
	uint64_t need = owned_block_for(&layout, refusal->size);
	uint64_t align = UINT64_C(1) << refusal->shift;
	struct tenant *blocks;

	refusal->is_split = refusal->has_figures && refusal->free >= need &&
			    refusal->largest < refusal->size;
	if (!refusal->is_split || !pool->ledger.blocks)
		return true;
	if (align > source.align)
		need += align + least_block(&layout) - source.align;
	/* The pool looks at one block of a class, which may hide a larger. */
	layout.widest = block_for(&layout, refusal->largest);
	layout.widest += layout.widest / (source.bits == 64 ? 32 : 4);
	blocks = calloc(pool->ledger.blocks + 1, sizeof(*blocks));
	if (!blocks)
		return false;
	for (size_t i = 0; i < pool->script.slots; i++)
		if (pool->ledger.tenants[i].address)
			blocks[layout.count++] = pool->ledger.tenants[i];
	qsort(blocks, layout.count, sizeof(*blocks), by_address);
	layout.blocks = blocks;
	find_free_ends(&layout, refusal->free);
	find_splitters(&layout, refusal, need);
	free(blocks);
	return true;
}

bool refusal_note(struct pool *pool, const struct trace_record *record,
		  struct origin origin, struct target source)
{
	size_t *times =
		array_extend(pool->refused_at, pool->refused, sizeof(*times));
	struct refusal *all = pool->refusals;

	if (!times)
		return false;
	pool->refused_at = times;
	times[pool->refused++] = pool->script.count;
	pool->largest_refused =
		MAX(pool->largest_refused, record->field[FIELD_SIZE]);
	for (size_t i = 0; i < pool->refusal_count; i++) {
		if (all[i].origin.caller == origin.caller &&
		    all[i].origin.task == origin.task) {
			all[i].times++;
			return true;
		}
	}
	if (pool->refusal_count == REFUSALS_EXPLAINED)
		return true;
	all = array_extend(all, pool->refusal_count, sizeof(*all));
	if (!all)
		return false;
	pool->refusals = all;
	all[pool->refusal_count] = (struct refusal){
		.origin = origin,
		.times = 1,
		.size = record->field[FIELD_SIZE],
		.shift = MIN(record->field[FIELD_SHIFT], 63),
		.after_calls = pool->calls,
		.has_figures = record->field[REFUSED_FREE],
		.free = record->field[REFUSED_FREE] - 1,
		.largest = record->field[REFUSED_LARGEST],
	};
	return explain(pool, &all[pool->refusal_count++], source);
}
