// SPDX-License-Identifier: MIT
/* Serves an owner from its pool, and passes on the blocks of others. */
#include "bounded.h"

#include "bulk.h"
#include "outgrown.h"
#include "thread_stats.h"

/* Allocating */

/* Returns whether the statistics had to be brought up to date. */
HOT_INLINE bool stats_follow(struct owner *owner, const struct own_pool *own)
{
	return unlikely(owner->stats) && thread_stats_note(owner->stats, own);
}

/* To keep the bound, a call that updates the statistics does not catch up. */
HOT_INLINE void *bounded_alloc(struct owner *owner, size_t size, size_t align,
			       bool zeroed)
{
	struct own_pool *own = owner_pool(owner);
	struct block *end = own->end;
	void *ptr = NULL;

	if (likely(!own->is_watched)) {
		own_take_in(own);
		ptr = own_alloc_any(own, size, align);
	}
	if (unlikely(!ptr))
		return outgrown_alloc(own, size, align, zeroed);
	if (zeroed)
		bulk_zero(ptr, own_dirty_bytes(end, ptr, size));
	if (!stats_follow(owner, own))
		own_catch_up(own);
	return ptr;
}

void *bounded_malloc(size_t size, struct owner *owner)
{
	return bounded_alloc(owner, size, BLOCK_ALIGN, false);
}

void *bounded_calloc(size_t size, struct owner *owner)
{
	return bounded_alloc(owner, size, BLOCK_ALIGN, true);
}

void *bounded_aligned(size_t align, size_t size, struct owner *owner)
{
	return bounded_alloc(owner, size, max_size(align, BLOCK_ALIGN), false);
}

/* Freeing */

/*
 * A block of another pool goes straight to its inbox, since there may be no
 * ordinary thread to take it there. After a lost race it waits for a later
 * free.
 */
static inline void send_or_keep(struct owner *owner, struct object *object)
{
	enum sending sending = own_try_send(object);

	if (unlikely(sending == SEND_TO_ORPHAN)) {
		outbox_post(&owner->outbox, object, false);
	} else if (unlikely(sending == SEND_LOST_RACE)) {
		object_link(object, owner->unsent);
		owner->unsent = object;
	}
}

static NOINLINE void send_again(struct owner *owner)
{
	struct object *object = owner->unsent;

	owner->unsent = object_next(object);
	send_or_keep(owner, object);
}

/* A block that has a twin needs the shared heap too, so it is posted. */
static inline void release_foreign(struct owner *owner, void *ptr,
				   const struct found *found)
{
	if (found->where == FOUND_IN_OWN && likely(!found->tag))
		send_or_keep(owner, ptr);
	else
		outbox_post(&owner->outbox, ptr, found->where == FOUND_LARGE);
}

static NOINLINE void free_foreign(void *ptr, struct owner *owner)
{
	struct found found = block_find(ptr, TLSF_DOUBLE_FREE);

	release_foreign(owner, ptr, &found);
}

/*
 * Whatever is not a live block of its own, misuse included, counts as foreign.
 */
void bounded_free(void *ptr, struct owner *owner)
{
	struct own_pool *own = owner_pool(owner);

	if (unlikely(own->is_watched)) {
		outgrown_free(own, ptr);
		return;
	}
	if (likely(own_has_live(own, ptr)))
		own_free(own, ptr);
	else
		free_foreign(ptr, owner);
	if (unlikely(owner->unsent))
		send_again(owner);
}

void bounded_free_shared(void *ptr, struct owner *owner)
{
	struct own_pool *own = owner_pool(owner);

	if (unlikely(own->is_watched))
		outgrown_free(own, ptr);
	else
		outbox_post(&owner->outbox, ptr, false);
}

/* Resizing */

/* Nothing can be cut off another's block from here, so shrinking keeps it. */
static NOINLINE void *resize_foreign(void *ptr, size_t size,
				     struct owner *owner, struct own_pool *own)
{
	struct found found = block_find(ptr, TLSF_REALLOC_AFTER_FREE);
	void *moved;

	if (size <= found.usable)
		return ptr;
	own_take_in(own);
	moved = own_alloc(own, size);
	if (unlikely(!moved))
		return outgrown_resize(own, ptr, size);
	bulk_copy(moved, ptr, found.usable);
	release_foreign(owner, ptr, &found);
	stats_follow(owner, own);
	return moved;
}

void *bounded_resize(void *ptr, size_t size, struct owner *owner)
{
	struct own_pool *own = owner_pool(owner);
	void *moved;

	if (unlikely(own->is_watched))
		return outgrown_resize(own, ptr, size);
	if (unlikely(!own_has_live(own, ptr)))
		return resize_foreign(ptr, size, owner, own);
	own_take_in(own);
	moved = own_resize(own, ptr, size);
	if (unlikely(!moved))
		return outgrown_resize(own, ptr, size);
	if (moved != ptr) {
		bulk_copy(moved, ptr,
			  min_size(block_user_size(block_of(ptr)), size));
		own_free(own, ptr);
	}
	stats_follow(owner, own);
	return moved;
}
