// SPDX-License-Identifier: MIT
/*
 * Finds the blocks that split the space which a refused request needed. This
 * goes by the recorded addresses, so it shows the pool as it really was.
 */
#include <sys/param.h>

#include "array.h"
#include "pools.h"

/* The most that headers and rounding add to the gap between two blocks. */
#define GAP_SLACK 512

static int by_address(const void *left, const void *right)
{
	const struct tenant *a = left, *b = right;

	return (a->address > b->address) - (a->address < b->address);
}

/*
 * The free bytes below blocks[@i], or above the last. No block was free beyond
 * the largest, so a wider gap holds something unknown: the end of an area, or
 * blocks made before a capture began. *@walled is then set.
 */
static uint64_t gap_below(const struct pool *pool, const struct tenant *blocks,
			  size_t i, uint64_t largest, bool *walled)
{
	uint64_t low =
		i ? blocks[i - 1].address + blocks[i - 1].size : pool->address;
	uint64_t high = i < pool->ledger.blocks ?
				blocks[i].address :
				pool->address + pool->made_with;
	uint64_t gap = high > low ? high - low : 0;

	*walled = gap > largest + GAP_SLACK;
	return MIN(gap, largest);
}

/* Slides a window over @blocks, and keeps the best that is wide enough. */
static void find_splitters(const struct pool *pool, const struct tenant *blocks,
			   struct refusal *refusal)
{
	uint64_t bytes = 0, fewest_bytes = 0;
	size_t first = 0;
	bool walled;

	for (size_t last = 0; last < pool->ledger.blocks; last++) {
		uint64_t end = blocks[last].address + blocks[last].size;

		gap_below(pool, blocks, last, refusal->largest, &walled);
		if (walled) {
			first = last;
			bytes = 0;
		}
		bytes += blocks[last].size;
		end += gap_below(pool, blocks, last + 1, refusal->largest,
				 &walled);
		for (; first <= last; bytes -= blocks[first++].size) {
			size_t count = last - first + 1;

			if (end - blocks[first].address +
				    gap_below(pool, blocks, first,
					      refusal->largest, &walled) <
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
	struct tenant *blocks;
	size_t count = 0;

	if (!refusal->has_figures || refusal->free < refusal->size ||
	    refusal->largest >= refusal->size)
		return true;
	blocks = calloc(pool->ledger.blocks + 1, sizeof(*blocks));
	if (!blocks)
		return false;
	for (size_t i = 0; i < pool->script.slots; i++)
		if (pool->ledger.tenants[i].address)
			blocks[count++] = pool->ledger.tenants[i];
	qsort(blocks, count, sizeof(*blocks), by_address);
	find_splitters(pool, blocks, refusal);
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
