// SPDX-License-Identifier: MIT
/*
 * Finds the blocks that split the space which a refused request needed. This
 * goes by the recorded addresses, so it shows the pool as it really was.
 */
#include <sys/param.h>

#include "array.h"
#include "pools.h"

/* What headers and rounding add to the gap between two blocks. */
#define USUAL_SLACK 32
#define GAP_SLACK 512 /* At most. */

static int by_address(const void *left, const void *right)
{
	const struct tenant *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/* The live blocks in order of address, and what bounds the gaps between. */
struct layout {
	const struct pool *pool;
	const struct tenant *blocks;
	size_t count;
	uint64_t largest;
	uint64_t outer_free; /* Before the first block and after the last. */
};

/* The bytes below block @i, or above the last, that no known block has. */
static uint64_t gap_below(const struct layout *layout, size_t i)
{
	const struct tenant *blocks = layout->blocks;
	const struct pool *pool = layout->pool;
	uint64_t low =
		i ? blocks[i - 1].address + blocks[i - 1].size : pool->address;
	uint64_t high = i < layout->count ? blocks[i].address :
					    pool->address + pool->made_with;

	return high > low ? high - low : 0;
}

/*
 * No free block was beyond the largest, so a wider gap holds something unknown:
 * the end of an area, or blocks that were made before a capture began.
 */
static bool is_walled_below(const struct layout *layout, size_t i)
{
	return gap_below(layout, i) > layout->largest + GAP_SLACK;
}

/* The gaps at the two ends also hold the pool's own records. */
static uint64_t free_below(const struct layout *layout, size_t i)
{
	uint64_t gap = MIN(gap_below(layout, i), layout->largest);

	return i && i < layout->count ? gap : MIN(gap, layout->outer_free);
}

static uint64_t find_outer_free(const struct layout *layout, uint64_t free)
{
	for (size_t i = 1; i < layout->count; i++)
		if (!is_walled_below(layout, i) &&
		    gap_below(layout, i) > USUAL_SLACK)
			free -= MIN(free, gap_below(layout, i) - USUAL_SLACK);
	return free;
}

/* Slides a window over the blocks, and keeps the best that is wide enough. */
static void find_splitters(const struct layout *layout, struct refusal *refusal)
{
	const struct tenant *blocks = layout->blocks;
	uint64_t bytes = 0, fewest_bytes = 0;
	size_t first = 0;

	for (size_t last = 0; last < layout->count; last++) {
		uint64_t end = blocks[last].address + blocks[last].size +
			       free_below(layout, last + 1);

		if (is_walled_below(layout, last)) {
			first = last;
			bytes = 0;
		}
		bytes += blocks[last].size;
		for (; first <= last; bytes -= blocks[first++].size) {
			size_t count = last - first + 1;

			if (end - blocks[first].address +
				    free_below(layout, first) <
			    refusal->size)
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

static bool explain(const struct pool *pool, struct refusal *refusal)
{
	struct layout layout = { pool, .largest = refusal->largest };
	struct tenant *blocks;

	if (!refusal->has_figures || refusal->free <= refusal->size ||
	    refusal->largest >= refusal->size)
		return true;
	blocks = calloc(pool->ledger.blocks + 1, sizeof(*blocks));
	if (!blocks)
		return false;
	for (size_t i = 0; i < pool->script.slots; i++)
		if (pool->ledger.tenants[i].address)
			blocks[layout.count++] = pool->ledger.tenants[i];
	qsort(blocks, layout.count, sizeof(*blocks), by_address);
	layout.blocks = blocks;
	layout.outer_free = find_outer_free(&layout, refusal->free);
	find_splitters(&layout, refusal);
	free(blocks);
	return true;
}

bool refusal_note(struct pool *pool, const struct trace_record *record,
		  struct origin origin)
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
		.after_calls = pool->script.count,
		.has_figures = record->field[REFUSED_FREE],
		.free = record->field[REFUSED_FREE] - 1,
		.largest = record->field[REFUSED_LARGEST],
	};
	return explain(pool, &all[pool->refusal_count++]);
}
