/* SPDX-License-Identifier: MIT */
/*
 * The free lists, one for each class.
 *
 * I4  A free block is either in the list of its class or is the pool's rest.
 * I6  Lists end at the sentinel, and each block's pprev points at the link
 *     that points at the block. So unlinking needs no search and no class.
 * I7  The table of heads covers the class of the largest area. A head is read
 *     only for a block that exists or a bit that is set.
 *
 * The rest is the block that was last split or merged. Keeping it out of the
 * lists lets a run of allocations, or of neighbouring frees, touch none. A pool
 * that keeps no rest lists that block at once.
 */
#ifndef TLSF_LISTS_H
#define TLSF_LISTS_H

#include "bitmap.h"

/*
 * A user of the core that distrusts free blocks defines POOL_VERIFIES and these
 * two. Each stops the program unless it is safe to follow @block's links, or
 * the footer before it.
 */
static inline void pool_verify_links(struct pool *pool, struct block *block);
static inline void pool_verify_prev(struct pool *pool, struct block *block);

#ifndef POOL_VERIFIES
static inline void pool_verify_links(struct pool *pool, struct block *block)
{
	(void)pool;
	(void)block;
}

static inline void pool_verify_prev(struct pool *pool, struct block *block)
{
	(void)pool;
	(void)block;
}
#endif

/*
 * Whether a list runs empty is hard to predict. A wrong guess costs a large
 * processor more than the work that a branch saves, and a small one less.
 */
#define LISTS_AVOID_BRANCHES (WORD_BITS == 64)

HOT_INLINE void list_link(struct block **head, struct block *block)
{
	struct block *first = *head;

	block->next = first;
	block->pprev = head;
	first->pprev = &block->next;
	*head = block;
}

HOT_INLINE void list_push(struct pool *pool, struct block *block, size_t index)
{
	list_link(&pool->heads[index], block);
	bitmap_set(pool, place_of(index));
}

HOT_INLINE void list_insert(struct pool *pool, struct block *block, size_t size)
{
	if (likely(class_is_exact(size))) {
		size_t index = size / CLASS_GRAIN;

		list_link(&pool->heads[index], block);
		pool->map[0] |= bit(index);
		return;
	}
	list_push(pool, block, class_of(size));
}

/* Leaves the bitmaps to the caller. Returns whether @block was the last. */
HOT_INLINE bool list_unlink(struct pool *pool, struct block *block,
			    struct block **pprev)
{
	struct block *next;

	pool_verify_links(pool, block);
	next = block->next;
	*pprev = next;

	/* Emptying a list is the longest way, so that is laid out straight. */
	if (LISTS_AVOID_BRANCHES || unlikely(next != &pool->sentinel))
		next->pprev = pprev;
	return next == &pool->sentinel;
}

HOT_INLINE void list_remove(struct pool *pool, struct block *block)
{
	struct block **pprev = block->pprev;
	size_t offset = block_distance(pool->heads, pprev);

	/* A link just below the table passes too: its bit is never set. */
	if (list_unlink(pool, block, pprev) && offset < pool->classes * WORD)
		bitmap_clear(pool, place_of(offset / WORD), true);
}

HOT_INLINE void list_pop(struct pool *pool, struct place place)
{
	struct block **head = &pool->heads[place_class(place)];
	size_t emptied = list_unlink(pool, *head, head);

	if (LISTS_AVOID_BRANCHES || likely(emptied))
		bitmap_clear(pool, place, emptied);
}

HOT_INLINE struct block *list_pop_exact(struct pool *pool, size_t index)
{
	struct block **head = &pool->heads[index];
	struct block *block = *head;
	size_t emptied = list_unlink(pool, block, head);

	pool->map[0] ^= emptied << index;
	return block;
}

/*
 * Finds the first list whose head holds @need bytes. Textbook TLSF skips the
 * request's own class, and so refuses blocks that fit.
 */
HOT_INLINE bool list_find(const struct pool *pool, size_t need,
			  struct place *place)
{
	size_t index = class_of(need);
	size_t bits;

	*place = place_of(index);
	bits = bitmap_skip(pool->map[place->word], place->bit);
	if (likely(bits & bitmap_bit(0)) &&
	    unlikely(block_free_size(pool->heads[index]) < need))
		bits -= bitmap_bit(0);
	if (!bits)
		return bitmap_find_past(pool, place);
	place->bit += bitmap_first(bits);
	return true;
}

/* The class of the last list in use, or 0. */
static inline size_t list_last(const struct pool *pool)
{
	size_t word = bitmap_last_word(pool);

	if (!pool->map[word])
		return 0;
	return word * WORD_BITS + bitmap_last(pool->map[word]);
}

/* Overwrites the rest: the caller has used up the old one, or merged it. */
HOT_INLINE void rest_set(struct pool *pool, struct block *block, size_t size)
{
	pool->rest = block;
	pool->rest_size = size;
}

/* Makes @block the rest, and lists the old one. */
HOT_INLINE void rest_replace(struct pool *pool, struct block *block,
			     size_t size)
{
	struct block *old;
	size_t old_size;

	if (!POOL_KEEPS_REST) {
		list_insert(pool, block, size);
		return;
	}
	old = pool->rest;
	old_size = pool->rest_size;
	rest_set(pool, block, size);
	if (old)
		list_insert(pool, old, old_size);
}

/* Takes a free block out of wherever I4 has it. */
HOT_INLINE void pool_detach(struct pool *pool, struct block *block)
{
	if (POOL_KEEPS_REST && block == pool->rest)
		rest_set(pool, NULL, 0);
	else
		list_remove(pool, block);
}

#endif
