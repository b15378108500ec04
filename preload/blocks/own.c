// SPDX-License-Identifier: MIT
/* Allocates, resizes and frees in a thread's own pool, in bounded time. */

/* The rest would shorten the usual call, but here the worst counts for more. */
#define POOL_KEEPS_REST 0

#include "own.h"

#include "inbox.h"
#include "verify.h"

#include "core/core.h"

static inline size_t pool_span(const struct pool *pool)
{
	return ((const struct own_pool *)pool)->mapped;
}

/* Freeing */

static NOINLINE void own_merge(struct own_pool *own, struct block *block)
{
	pool_free(&own->pool, block);
}

static inline void tag_set_freed(void *ptr)
{
	*tag_word(ptr) = tag_key(ptr) ^ OWN_TAG_FREED;
}

/*
 * Merging has to read both neighbours, and a real-time thread mostly finds
 * those gone from the processor's caches. So it only asks for them now, and
 * merges the block in the next call, by when they have arrived.
 */
void own_free(struct own_pool *own, void *ptr)
{
	struct block *block = block_of(ptr), *before = own->unmerged;

	tag_set_freed(ptr);
	own->unmerged = block;
	__builtin_prefetch(block_prev_footer(block_next(block)), 1);
	__builtin_prefetch(&block_next(block)->pprev, 1);
	__builtin_prefetch(block_merged(block), 1);
	if (before)
		own_merge(own, before);
}

/*
 * Starts on the next delivery if the latest is done. False if none has blocks.
 */
HOT_INLINE bool own_receive(struct own_pool *own)
{
	uint64_t word;

	if (own->latest.left)
		return true;
	word = __atomic_load_n(&own->inbox, __ATOMIC_ACQUIRE);
	if (likely(inbox_count(word) == own->inbox_seen))
		return own->backlog.left;
	own->latest.next = inbox_newest(own, word);
	own->latest.left = inbox_count(word) - own->inbox_seen;
	own->inbox_seen = inbox_count(word);
	own->has_received = true;
	return true;
}

HOT_INLINE void delivery_free_one(struct own_pool *own,
				  struct delivery *delivery)
{
	struct object *object = delivery->next;

	delivery->next = object_next(object);
	delivery->left--;
	__builtin_prefetch(delivery->next, 1);
	tag_set_freed(object_unmark(object));
	own_merge(own, block_of(object));
}

void own_take_in(struct own_pool *own)
{
	struct block *unmerged = own->unmerged;

	if (unmerged) {
		own->unmerged = NULL;
		own_merge(own, unmerged);
	} else if (own_receive(own)) {
		delivery_free_one(own, own->latest.left ? &own->latest :
							  &own->backlog);
	}
}

void own_catch_up(struct own_pool *own)
{
	if (likely(!own_receive(own)))
		return;
	if (!own->backlog.left) {
		own->backlog = own->latest;
		own->latest.left = 0;
	}
	delivery_free_one(own, &own->backlog);
}

void own_take_in_all(struct own_pool *own)
{
	size_t blocks;

	do {
		blocks = own->pool.blocks;
		own_take_in(own);
	} while (own->pool.blocks != blocks);
}

/* Allocating */

/* The smallest block has room for the link and the seal of an inbox. */
static inline size_t need_for(size_t size)
{
	return block_size_for(max_size(size, sizeof(struct object)) + TAG_SIZE);
}

HOT_INLINE void *own_hand_out(struct block *block)
{
	own_set_twin(block_object(block), NULL);
	return block_object(block);
}

/* Whether a block at the top, or the end marker, can become @size bytes. */
HOT_INLINE bool wilderness_allows(const struct own_pool *own,
				  const struct block *block, size_t size)
{
	return likely(size <= block_distance(block, own->limit));
}

HOT_INLINE void own_set_end(struct own_pool *own, struct block *end,
			    bool prev_free)
{
	own->end = end;
	block_mark_end(end, prev_free);
}

/*
 * The last resort (O2). A free block at the top becomes part of the new one.
 *
 *   | used | free | end          ->  | used | gap | new ......... | end
 */
HOT_INLINE void *wilderness_alloc(struct own_pool *own, size_t need,
				  size_t align)
{
	struct block *end = own->end, *block = end;
	size_t size, gap = 0;

	if (block_prev_is_free(end)) {
		pool_verify_prev(&own->pool, end);
		block = block_prev(end);
	}
	if (align > BLOCK_ALIGN)
		gap = align_gap(block, align, TAG_SIZE);
	size = max_size(block_distance(block, end), gap + need);
	if (!wilderness_allows(own, block, size))
		return NULL;
	if (block != end)
		pool_detach(&own->pool, block);
	own_set_end(own, block_at(block, size), true);
	return own_hand_out(
		pool_carve_past(&own->pool, block, size, need, gap));
}

static NOINLINE void *wilderness_alloc_plain(struct own_pool *own, size_t need)
{
	return wilderness_alloc(own, need, BLOCK_ALIGN);
}

/* @block is free, and holds @need bytes past the @gap. */
HOT_INLINE void *own_take(struct own_pool *own, struct block *block,
			  size_t need, size_t gap)
{
	size_t size = block_free_size(block);

	pool_detach(&own->pool, block);
	return own_hand_out(
		pool_carve_past(&own->pool, block, size, need, gap));
}

void *own_alloc(struct own_pool *own, size_t size)
{
	size_t need = need_for(size);
	struct block *block;

	if (unlikely(size > OWN_SIZE_MAX))
		return NULL;
	block = pool_find(&own->pool, need);
	if (unlikely(!block))
		return wilderness_alloc_plain(own, need);
	return own_take(own, block, need, 0);
}

void *own_alloc_aligned(struct own_pool *own, size_t size, size_t align)
{
	size_t need = need_for(size);
	struct block *block;

	if (unlikely(size > OWN_SIZE_MAX || align > OWN_SIZE_MAX / 2))
		return NULL;

	/*
	 * A gap too short to be a block would cost the next one a whole step.
	 */
	if (round_up(need, align) - need < BLOCK_MIN)
		need = round_up(need, align);
	block = pool_find_aligned(&own->pool, need, align, TAG_SIZE);
	if (unlikely(!block))
		return wilderness_alloc(own, need, align);
	return own_take(own, block, need, align_gap(block, align, TAG_SIZE));
}

/* Resizing */

/* Grows the last block in use, over any free one after it. */
HOT_INLINE bool wilderness_resize(struct own_pool *own, struct block *block,
				  size_t need)
{
	struct block *next = block_next(block);

	if (!wilderness_allows(own, block, need))
		return false;
	if (next != own->end)
		pool_detach(&own->pool, next);
	own_set_end(own, block_at(block, need), false);
	pool_count_taken(&own->pool, need - block_size(block));
	block_set_size(block, need);
	return true;
}

/*
 * A block that loses more than half moves if it can. Cut in place, it would
 * stand in the middle of the room that the next such block needs.
 */
void *own_resize(struct own_pool *own, void *ptr, size_t size)
{
	struct block *block = block_of(ptr), *other;
	size_t need = need_for(size);
	bool cuts_deep = need < block_size(block) / 2;

	if (unlikely(size > OWN_SIZE_MAX))
		return NULL;
	other = pool_find(&own->pool, need);
	if (!(other && cuts_deep) && pool_resize(&own->pool, block, need))
		return ptr;
	if (other)
		return own_take(own, other, need, 0);
	if (block_at(block_next(block), block_room_after(block)) == own->end)
		return wilderness_resize(own, block, need) ? ptr : NULL;
	return wilderness_alloc_plain(own, need);
}
