// SPDX-License-Identifier: MIT
/* Follows the blocks of a replay, and notes the rows that they cover. */
#include "picture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "../common/alloc.h"

struct painted {
	uint64_t offset;
	uint64_t size; /* 0 in an empty slot. */
	bool lasts;
	double pallor; /* From 0 to 1. */
};

struct canvas {
	double row_bytes;
	uint64_t live;
	double cover[2][PICTURE_ROWS]; /* By whether the block lasts. */
	double paler[PICTURE_ROWS];
};

/* @sign is 1 to add the block, and -1 to take it away. */
static void paint(struct canvas *canvas, const struct painted *block, int sign)
{
	double low = (double)block->offset / canvas->row_bytes;
	double high = low + (double)block->size / canvas->row_bytes;

	canvas->live += sign * block->size;
	for (int row = (int)low; row < high && row < PICTURE_ROWS; row++) {
		double share = sign * (MIN(high, row + 1) - MAX(low, row));

		canvas->cover[block->lasts][row] += share;
		canvas->paler[row] += share * block->pallor;
	}
}

/* For each slot, the call that made the block which it has at the end. */
static size_t *find_last_calls(const struct pool *pool)
{
	size_t *last = xcalloc(pool->script.slots, sizeof(*last));

	for (size_t i = 0; i < pool->script.count; i++)
		if (record_is_call(pool->script.calls[i].kind))
			last[pool->script.calls[i].slot] = i;
	for (size_t slot = 0; slot < pool->script.slots; slot++)
		if (!pool->ledger.tenants[slot].address)
			last[slot] = SIZE_MAX;
	return last;
}

static size_t column_of(const struct picture *picture, size_t call)
{
	return (uint64_t)MIN(call, picture->calls - 1) * picture->width /
	       picture->calls;
}

struct picture *picture_make(const struct pool *pool,
			     const struct placement *placements,
			     uint64_t pool_size)
{
	const struct script *script = &pool->script;
	const struct canvas blank = { .row_bytes = (double)pool_size /
						   PICTURE_ROWS };
	struct picture *picture = xcalloc(1, sizeof(*picture));
	struct painted *blocks = xcalloc(script->slots, sizeof(*blocks));
	size_t *last_calls = find_last_calls(pool);
	struct canvas canvas = blank;

	picture->pool_size = pool_size;
	picture->calls = MAX(script->count, 1);
	picture->width = MIN(script->count, PICTURE_COLUMNS);
	for (size_t i = 0; i < picture->width; i++)
		picture->columns[i].largest = pool_size;
	for (size_t i = 0; i < script->count; i++) {
		struct column *column =
			&picture->columns[column_of(picture, i)];
		const struct call *call = &script->calls[i];

		if (call->kind == RECORD_POOL) {
			canvas = blank;
			memset(blocks, 0, script->slots * sizeof(*blocks));
		} else if (record_is_call(call->kind)) {
			paint(&canvas, &blocks[call->slot], -1);
			blocks[call->slot] = (struct painted){
				placements[i].offset, call->size,
				last_calls[call->slot] == i, (double)(i % 5) / 4
			};
			paint(&canvas, &blocks[call->slot], 1);
		}
		column->live = MAX(column->live, canvas.live);
		column->largest = MIN(column->largest, placements[i].largest);
		if (i + 1 < script->count &&
		    column_of(picture, i + 1) == column_of(picture, i))
			continue;
		for (int row = 0; row < PICTURE_ROWS; row++) {
			column->passing[row] = (float)canvas.cover[false][row];
			column->lasting[row] = (float)canvas.cover[true][row];
			column->paler[row] = (float)canvas.paler[row];
		}
	}
	for (size_t i = 0; i < pool->refused; i++)
		picture->columns[column_of(picture,
					   pool->refused_at[i] -
						   !!pool->refused_at[i])]
			.has_refusal = true;
	free(last_calls);
	free(blocks);
	return picture;
}
