// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/core.h"
#include "internal/table.h"

/* pool_adopt() may have left the head of list @index there for now. */
static void list_refile_head(struct pool *pool, size_t index)
{
	struct block *block = pool->heads[index];

	if (block == &pool->sentinel)
		return;
	list_remove(pool, block);
	list_insert(pool, block, block_free_size(block));
}

void tlsf_table_copy(struct pool *pool, void *table, size_t classes)
{
	size_t kept = min_size(pool->classes, classes);

	memmove(table, table_block(pool), table_bytes(kept));
	pool_set_table(pool, table, classes);
	pool_clear_heads(pool, kept);
	for (size_t index = CLASS_FIRST; index < kept; index++)
		pool->heads[index]->pprev = &pool->heads[index];
	list_refile_head(pool, kept - 1);
	pool->seal = pool_seal(pool);
}

/* Bytes that are in no list, and whose headers are yet to be written. */
struct stretch {
	struct block *low;
	struct block *high;
};

/*
 * Widens @stretch over @old if they touch, and over a free block beyond. A
 * plain free would write a footer into the table while it is still needed.
 */
static bool stretch_absorb(struct pool *pool, struct stretch *stretch,
			   struct block *old)
{
	if (block_next(old) == stretch->low) {
		stretch->low = block_prev_is_free(old) ? block_prev(old) : old;
		if (stretch->low != old)
			pool_detach(pool, stretch->low);
	} else if (old == stretch->high) {
		stretch->high = block_next(old);
		if (!block_is_used(stretch->high)) {
			pool_detach(pool, stretch->high);
			stretch->high = block_next(stretch->high);
		}
	} else {
		return false;
	}
	pool->used -= block_size(old);
	return true;
}

void tlsf_table_move(struct pool *pool, struct block *old, struct block *home,
		     bool to_end, size_t classes)
{
	struct stretch stretch = { home, block_next(home) };
	size_t size = table_block_size(classes);
	struct block *table, *spare;
	size_t left;

	pool_detach(pool, home);
	if (old && stretch_absorb(pool, &stretch, old))
		old = NULL;
	left = block_distance(stretch.low, stretch.high) - size;
	if (left < BLOCK_MIN) {
		size += left;
		left = 0;
	}
	table = block_at(stretch.low, to_end ? left : 0);
	spare = block_at(stretch.low, to_end ? 0 : size);

	tlsf_table_copy(pool, table, classes);
	*block_header(table) = size | BLOCK_USED;
	block_set_prev_used(stretch.high);
	pool->used += size;
	if (old)
		pool_release(pool, old, block_word(old));
	if (left) {
		block_mark_free(spare, left);
		block_set_prev_free(block_at(spare, left));
		rest_replace(pool, spare, left);
	}
}
