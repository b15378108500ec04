/* SPDX-License-Identifier: MIT */
/*
 * The TLSF algorithm: find, split, merge. There is no loop in this file or in
 * what it includes for these, which is the time bound.
 *
 * Callers bound the request (REQUEST_MAX), check the pointer, lock, and copy.
 * A "need" is a block size from block_size_for(). The less common halves of
 * allocating and freeing are functions of their own, entered by a tail call, so
 * that the common halves save no registers.
 */
#ifndef TLSF_CORE_H
#define TLSF_CORE_H

#include "lists.h"

#define TAIL_CALLED static __attribute__((noinline, unused))

/* Allocating */

HOT_INLINE struct block *pool_hand_out(struct pool *pool, struct block *block,
				       size_t size)
{
	*block_header(block) = size | BLOCK_USED;
	pool->blocks++;
	pool_count_taken(pool, size);
	return block;
}

HOT_INLINE struct block *pool_hand_out_whole(struct pool *pool,
					     struct block *block, size_t size)
{
	block_set_prev_used(block_at(block, size));
	return pool_hand_out(pool, block, size);
}

/* Hands out the front of a detached block; what is left becomes the rest. */
HOT_INLINE struct block *pool_carve(struct pool *pool, struct block *block,
				    size_t size, size_t need)
{
	if (size - need < BLOCK_MIN)
		return pool_hand_out_whole(pool, block, size);
	block_mark_free(block_at(block, need), size - need);
	rest_replace(pool, block_at(block, need), size - need);
	return pool_hand_out(pool, block, need);
}

HOT_INLINE struct block *pool_carve_rest(struct pool *pool, size_t need)
{
	struct block *block = pool->rest;
	size_t size = pool->rest_size;

	if (unlikely(size - need < BLOCK_MIN)) {
		rest_set(pool, NULL, 0);
		return pool_hand_out_whole(pool, block, size);
	}
	block_mark_free(block_at(block, need), size - need);
	rest_set(pool, block_at(block, need), size - need);
	return pool_hand_out(pool, block, need);
}

/* Taking the rest whenever it fits is faster, but needs a larger pool. */
HOT_INLINE bool rest_fits_better(const struct pool *pool, size_t need,
				 size_t listed_size)
{
	return POOL_KEEPS_REST && pool->rest_size - need <= listed_size - need;
}

HOT_INLINE struct block *pool_refuse(struct pool *pool)
{
	pool->failures++;
	return NULL;
}

/* Serves @need from the list at @place, if any, or the rest: the closer fit. */
HOT_INLINE struct block *pool_take(struct pool *pool, size_t need,
				   const struct place *place)
{
	if (place) {
		struct block *block = pool->heads[place_class(*place)];
		size_t size = block_free_size(block);

		if (!rest_fits_better(pool, need, size)) {
			list_pop(pool, *place);
			return pool_carve(pool, block, size, need);
		}
	} else if (!POOL_KEEPS_REST || unlikely(pool->rest_size < need)) {
		return pool_refuse(pool);
	}
	return pool_carve_rest(pool, need);
}

HOT_INLINE struct block *pool_search(struct pool *pool, size_t request)
{
	size_t need = block_size_for(request);
	struct place place;

	if (unlikely(request >= BLOCK_LIMIT))
		return pool_refuse(pool);
	return pool_take(pool, need,
			 list_find(pool, need, &place) ? &place : NULL);
}

TAIL_CALLED struct block *pool_alloc_large(size_t request, struct pool *pool)
{
	return pool_search(pool, request);
}

TAIL_CALLED struct block *pool_split_large(size_t need, struct pool *pool)
{
	struct place place = place_of(0);

	return pool_take(pool, need,
			 bitmap_find_past(pool, &place) ? &place : NULL);
}

TAIL_CALLED struct block *pool_split_exact(size_t need, struct pool *pool,
					   size_t index)
{
	return pool_carve(pool, list_pop_exact(pool, index),
			  index * CLASS_GRAIN, need);
}

/*
 * No listed block past the exact classes is smaller than this: each word of the
 * map covers two powers of two. With none listed, no block is this large.
 */
HOT_INLINE size_t large_blocks_least(const struct pool *pool)
{
	size_t word = lowest_bit((pool->top & ~(size_t)1) | bit(CLASS_WORDS));

	return CLASS_EXACT_LIMIT / 4 << 2 * word;
}

/* The same choice as pool_search(), made without reading any header. */
HOT_INLINE struct block *pool_search_exact(struct pool *pool, size_t need)
{
	size_t index = need / CLASS_GRAIN;
	size_t bits = pool->map[0] >> index;

	/* The first two classes leave too little to split off. */
	if (bits & 3) {
		index += ~bits & 1;
		return pool_hand_out_whole(pool, list_pop_exact(pool, index),
					   index * CLASS_GRAIN);
	}
	if (bits) {
		index += lowest_bit(bits);
		if (!rest_fits_better(pool, need, index * CLASS_GRAIN))
			return pool_split_exact(need, pool, index);
	} else if (!rest_fits_better(pool, need, large_blocks_least(pool))) {
		return pool_split_large(need, pool);
	}
	return pool_carve_rest(pool, need);
}

/* Takes any @request. Returns NULL, and counts a failure, if nothing fits. */
HOT_INLINE struct block *pool_alloc(struct pool *pool, size_t request)
{
	if (!class_is_exact(BLOCK_MIN))
		return pool_search(pool, request);
	if (unlikely(request >
		     CLASS_EXACT_LIMIT - 2 * CLASS_GRAIN - BLOCK_HEADER))
		return pool_alloc_large(request, pool);
	return pool_search_exact(pool, block_size_for(request));
}

/* The block that pool_alloc() would cut @need from, or NULL. */
HOT_INLINE struct block *pool_find(const struct pool *pool, size_t need)
{
	struct place place;
	struct block *block;

	if (!list_find(pool, need, &place))
		return pool->rest_size >= need ? pool->rest : NULL;
	block = pool->heads[place_class(place)];
	return rest_fits_better(pool, need, block_free_size(block)) ?
		       pool->rest :
		       block;
}

/* The largest block that pool_alloc() can reach, or NULL. */
static inline struct block *pool_largest(const struct pool *pool)
{
	size_t last = list_last(pool);

	if (last && block_free_size(pool->heads[last]) > pool->rest_size)
		return pool->heads[last];
	return pool->rest;
}

/* Bytes to skip so that @offset into the block is aligned: 0, or a block. */
HOT_INLINE size_t align_gap(const struct block *block, size_t align,
			    size_t offset)
{
	uintptr_t start = (uintptr_t)block + offset;

	if (!(start & (align - 1)))
		return 0;
	return round_up(start + BLOCK_MIN, align) - start;
}

/* The most that align_gap() returns. */
static inline size_t align_slack(size_t align)
{
	return align > BLOCK_ALIGN ? align + BLOCK_MIN - BLOCK_ALIGN : 0;
}

/* The block that a plain request would get is tried first, for its reuse. */
HOT_INLINE struct block *pool_find_aligned(const struct pool *pool, size_t need,
					   size_t align, size_t offset)
{
	struct block *block = pool_find(pool, need);

	if (block &&
	    align_gap(block, align, offset) > block_free_size(block) - need)
		block = pool_find(pool, need + align_slack(align));
	return block;
}

/*
 * As pool_carve(), but the first @gap bytes stay free.
 *
 *   | free ...................... |  ->  | gap | used ....... | rest |
 */
HOT_INLINE struct block *pool_carve_past(struct pool *pool, struct block *block,
					 size_t size, size_t need, size_t gap)
{
	struct block *aligned =
		pool_carve(pool, block_at(block, gap), size - gap, need);

	if (gap) {
		block_mark_free(block, gap);
		block_set_prev_free(aligned);
		list_insert(pool, block, gap);
	}
	return aligned;
}

/*
 * Allocates so that @offset into the block is a multiple of @align, a power of
 * two above BLOCK_ALIGN. @need + align_slack() is below BLOCK_LIMIT.
 */
HOT_INLINE struct block *pool_alloc_aligned(struct pool *pool, size_t need,
					    size_t align, size_t offset)
{
	struct block *block = pool_find_aligned(pool, need, align, offset);
	size_t size, gap;

	if (!block)
		return pool_refuse(pool);
	size = block_free_size(block);
	gap = align_gap(block, align, offset);
	pool_detach(pool, block);
	return pool_carve_past(pool, block, size, need, gap);
}

/* Freeing */

/*
 * @word and @next_word are the headers of @block and of the one after it.
 * Returns the merged block, which the caller has to find a place for (I4).
 *
 *   | free | block | free |  ->  | free ............... |
 */
HOT_INLINE struct block *pool_absorb(struct pool *pool, struct block *block,
				     size_t word, size_t next_word)
{
	size_t size = word_size(word);
	struct block *next = block_at(block, size);

	if (next_word & BLOCK_USED) {
		block_set_word(next, next_word | BLOCK_PREV_FREE);
	} else {
		pool_detach(pool, next);
		size += next_word;
	}
	if (word & BLOCK_PREV_FREE) {
		pool_verify_prev(pool, block);
		*block_header(block) = size; /* I3 */
		size += *block_prev_footer(block);
		block = block_prev(block);
		pool_detach(pool, block);
	}
	block_mark_free(block, size);
	return block;
}

HOT_INLINE void pool_merge(struct pool *pool, struct block *block, size_t word,
			   size_t next_word)
{
	block = pool_absorb(pool, block, word, next_word);
	rest_replace(pool, block, block_free_size(block));
}

TAIL_CALLED void pool_merge_apart(struct block *block, struct pool *pool,
				  size_t word, size_t next_word)
{
	pool_merge(pool, block, word, next_word);
}

/* Makes free the block whose header is @word. Leaves the counts alone. */
HOT_INLINE void pool_put_back(struct pool *pool, struct block *block,
			      size_t word)
{
	size_t size = word_size(word);
	struct block *next = block_at(block, size);
	size_t next_word = *block_header(next);

	if (!POOL_KEEPS_REST) {
		pool_merge(pool, block, word, next_word);
		return;
	}
	if (!(word & BLOCK_PREV_FREE)) {
		if (next_word & BLOCK_USED) {
			block_set_word(next, next_word | BLOCK_PREV_FREE);
			block_mark_free(block, size);
			list_insert(pool, block, size);
			return;
		}
		if (next == pool->rest) {
			block_mark_free(block, size + next_word);
			rest_set(pool, block, size + next_word);
			return;
		}
	}
	pool_merge_apart(block, pool, word, next_word);
}

/* Frees a block that pool->blocks does not count. @word is its header. */
HOT_INLINE void pool_release(struct pool *pool, struct block *block,
			     size_t word)
{
	pool->used -= word_size(word);
	pool_put_back(pool, block, word);
}

/* @block is in use. If it merges, the result replaces the rest. */
HOT_INLINE void pool_free(struct pool *pool, struct block *block)
{
	size_t word = *block_header(block);
	size_t used = pool->used - word_size(word);

	pool->blocks--;
	pool->used = used;
	pool_put_back(pool, block, word);
}

/* Resizing */

/* The size of the free block after @block, or 0. */
HOT_INLINE size_t block_room_after(const struct block *block)
{
	size_t word = *block_header(block_next(block));

	return word & BLOCK_USED ? 0 : word;
}

/*
 * Resizes a used block without moving it, if the free block after it allows.
 *
 *   | block | free ......... |  ->  | block ....... | rest |
 */
HOT_INLINE bool pool_resize(struct pool *pool, struct block *block, size_t need)
{
	size_t size = block_size(block);
	size_t room, left;

	if (size - need < BLOCK_MIN)
		return true;
	room = block_room_after(block);
	if (need > size + room)
		return false;
	if (room)
		pool_detach(pool, block_at(block, size));

	left = size + room - need;
	if (left < BLOCK_MIN) {
		need += left;
		block_set_prev_used(block_at(block, need));
	} else {
		block_mark_free(block_at(block, need), left);
		rest_replace(pool, block_at(block, need), left);
		if (!room)
			block_set_prev_free(block_at(block, size));
	}
	block_set_size(block, need);
	pool_count_taken(pool, need - size);
	return true;
}

/*
 * Finds @need bytes that start at the free block before @block, or returns
 * NULL. The caller moves the contents, then calls pool_finish_move().
 *
 *   | free | block | free |  ->  | new ............. | rest |
 */
HOT_INLINE struct block *pool_extend_down(struct pool *pool,
					  struct block *block, size_t need)
{
	struct block *prev = block_prev(block);
	size_t gained = block_free_size(prev);
	size_t size = gained + block_size(block);

	if (size + block_room_after(block) < need)
		return NULL;
	pool_detach(pool, prev);
	if (gained >= need)
		return pool_carve(pool, prev, gained, need);

	*block_header(block) = 0; /* I3 */
	*block_header(prev) = size | BLOCK_USED;
	pool_count_taken(pool, gained);
	if (size < need)
		pool_resize(pool, prev, need);
	return prev;
}

/* Frees what is left of @old, whose contents are now in @moved. */
HOT_INLINE void pool_finish_move(struct pool *pool, struct block *old,
				 struct block *moved, size_t need)
{
	if (block_distance(moved, old) < block_size(moved))
		pool_resize(pool, moved, need);
	else
		pool_free(pool, old);
}

/* Spans: runs of blocks that end in a marker */

/*
 * Makes the @size bytes at @block part of the pool: free, merged and listed.
 * A result too large for the table waits at the head of its last list, for
 * the caller to extend the table (I7) and list it properly.
 */
static inline void pool_adopt(struct pool *pool, struct block *block,
			      size_t size, size_t prev_free)
{
	pool->capacity += size;
	block = pool_absorb(pool, block, size | prev_free,
			    *block_header(block_at(block, size)));
	list_push(
		pool, block,
		min_size(class_of(block_free_size(block)), pool->classes - 1u));
}

/*
 * The reverse: takes @from up to @to out of the free block @block and out of
 * the pool. What is left on either side is nothing, or enough for a block.
 * Leaves it to the caller to put an end marker at @from.
 */
static inline void pool_disown(struct pool *pool, struct block *block,
			       struct block *from, struct block *to)
{
	size_t before = block_distance(block, from);
	size_t after = block_distance(to, block_next(block));

	pool_detach(pool, block);
	pool->capacity -= block_distance(from, to);
	if (before) {
		block_mark_free(block, before);
		list_insert(pool, block, before);
	}
	if (after) {
		block_mark_free(to, after);
		list_insert(pool, to, after);
	} else {
		block_set_prev_used(to);
	}
}

#endif
