/* SPDX-License-Identifier: MIT */
/*
 * The free lists, and the bitmaps that find one in two bit scans.
 *
 * I4  A free block is either in the list of its class or is the pool's rest.
 * I5  A bit of map[] is set exactly when its list holds a block, and a bit of
 *     top exactly when its word of map[] is not 0. Bit 0 of top means nothing:
 *     searches only go up, so the exact classes are spared its upkeep.
 * I6  Lists end at the sentinel, and each block's pprev points at the link
 *     that points at the block. So unlinking needs no search and no class.
 * I7  The table of heads covers the class of the largest area. A head is read
 *     only for a block that exists or a bit that is set.
 *
 * The rest is the block that was last split or merged. Keeping it out of the
 * lists lets a run of allocations, or of neighbouring frees, touch none.
 */
#ifndef TLSF_LISTS_H
#define TLSF_LISTS_H

#include "pool.h"

/*
 * A user of the core that distrusts free blocks defines POOL_VERIFIES and these
 * two. Each stops the program unless it is safe to follow @block's links, or
 * the footer before it.
 */
static inline void pool_verify_links(struct pool *pool, struct block *block);
static inline void pool_verify_prev(struct block *block);

#ifndef POOL_VERIFIES
static inline void pool_verify_links(struct pool *pool, struct block *block)
{
	(void)pool;
	(void)block;
}

static inline void pool_verify_prev(struct block *block)
{
	(void)block;
}
#endif

static inline size_t bitmap_bit(size_t position)
{
	return bit(position);
}

/* No list has class 0. */
#define NO_CLASS 0

HOT_INLINE void list_link(struct block **head, struct block *block)
{
	struct block *first = *head;

	block->next = first;
	block->pprev = head;
	first->pprev = &block->next;
	*head = block;
}

HOT_INLINE void list_insert(struct pool *pool, struct block *block, size_t size)
{
	size_t index;

	if (likely(class_is_exact(size))) {
		index = size / CLASS_GRAIN;
		list_link(&pool->heads[index], block);
		pool->map[0] |= bit(index);
		return;
	}
	index = class_of(size);
	list_link(&pool->heads[index], block);
	pool->map[index / WORD_BITS] |= bit(index % WORD_BITS);
	pool->top |= bit(index / WORD_BITS);
}

/* Leaves the bitmaps to the caller. Returns whether @block was the last. */
HOT_INLINE bool list_unlink(struct pool *pool, struct block *block,
			    struct block **pprev)
{
	struct block *next;

	pool_verify_links(pool, block);
	next = block->next;
	*pprev = next;
	next->pprev = pprev;
	return next == &pool->sentinel;
}

/* Whether a list runs empty is hard to predict, so this does not branch. */
HOT_INLINE void list_update_map(struct pool *pool, size_t index, size_t emptied)
{
	size_t word = index / WORD_BITS;

	pool->map[word] ^= emptied << index % WORD_BITS;
	pool->top ^= (size_t)!pool->map[word] << word;
}

HOT_INLINE void list_remove(struct pool *pool, struct block *block)
{
	struct block **pprev = block->pprev;
	size_t index = block_distance(pool->heads, pprev) / WORD;

	if (list_unlink(pool, block, pprev) && index < pool->classes)
		list_update_map(pool, index, true);
}

HOT_INLINE void list_pop(struct pool *pool, size_t index)
{
	struct block **head = &pool->heads[index];

	list_update_map(pool, index, list_unlink(pool, *head, head));
}

HOT_INLINE struct block *list_pop_exact(struct pool *pool, size_t index)
{
	struct block **head = &pool->heads[index];
	struct block *block = *head;
	size_t emptied = list_unlink(pool, block, head);

	pool->map[0] ^= emptied << index;
	return block;
}

/* The first list in use past word @word of the map, or NO_CLASS. */
HOT_INLINE size_t list_find_past(const struct pool *pool, size_t word)
{
	size_t words = pool->top & (~(size_t)1 << word);

	if (!words)
		return NO_CLASS;
	word = lowest_bit(words);
	return word * WORD_BITS + lowest_bit(pool->map[word]);
}

/*
 * The first list whose head holds @need bytes, or NO_CLASS. Textbook TLSF skips
 * the request's own class, and so refuses blocks that fit.
 */
HOT_INLINE size_t list_find(const struct pool *pool, size_t need)
{
	size_t index = class_of(need);
	size_t bits = pool->map[index / WORD_BITS] >> index % WORD_BITS;

	if (bits & 1 && block_free_size(pool->heads[index]) < need)
		bits--;
	if (bits)
		return index + lowest_bit(bits);
	return list_find_past(pool, index / WORD_BITS);
}

/* The head of the last list in use, or NULL. */
static inline struct block *list_last_head(const struct pool *pool)
{
	size_t word = highest_bit(pool->top | 1);

	if (!pool->map[word])
		return NULL;
	return pool->heads[word * WORD_BITS + highest_bit(pool->map[word])];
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
	struct block *old = pool->rest;
	size_t old_size = pool->rest_size;

	rest_set(pool, block, size);
	if (old)
		list_insert(pool, old, old_size);
}

/* Takes a free block out of wherever I4 has it. */
HOT_INLINE void pool_detach(struct pool *pool, struct block *block)
{
	if (block == pool->rest)
		rest_set(pool, NULL, 0);
	else
		list_remove(pool, block);
}

#endif
