/* SPDX-License-Identifier: MIT */
/*
 * A thread's own pool: plain TLSF in a mapping of its own, outside the pages.
 *
 *   | struct own_pool | block | block | ... | end marker | wilderness ...... |
 *
 * O1  Only one thread, the owner, changes the pool. So it has no lock.
 * O2  The end marker moves up only for a request that nothing below it fits.
 *     So blocks get the same places in every pool that is large enough, and
 *     the marker shows how large that is.
 * O3  Other threads free into the inbox. The owner only ever reads that, so it
 *     has no race to lose, and no stopped thread can keep it waiting.
 * O4  A pool whose owner has gone is an orphan. Nothing is placed in it any
 *     more, and whoever frees its last block unmaps it. Under a reserve
 *     that waits for a call that may enter the kernel.
 */
#ifndef PRELOAD_OWN_H
#define PRELOAD_OWN_H

#include "bins.h"
#include "core/pool.h"
#include "marks.h"

/* The largest pool. The inbox's word has room for offsets up to twice this. */
#define OWN_SIZE_MAX ((size_t)1 << (WORD_BITS == 64 ? 34 : 30))

/* Blocks that the owner has seen in the inbox, and has not yet freed. */
struct delivery {
	struct object *next;
	uint32_t left;
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a line apart. */
struct own_pool {
	struct pool pool;
	struct block *end;	/* The end marker. */
	struct block *limit;	/* How far that may move. */
	struct block *unmerged; /* The block that the owner freed last. */
	size_t mapped;		/* Bytes, from the start of this struct. */

	/*
	 * A long delivery becomes the backlog, so that the blocks which come
	 * after it need not wait until it is done.
	 */
	struct delivery latest, backlog;
	uint32_t inbox_seen;
	bool has_received;

	bool is_watched;  /* Its owner's calls take the way with no bound. */
	bool is_promised; /* To outgrow it is a breach. Or it only measures. */
	bool can_grow;	  /* It goes on beyond its size, to measure the need. */
	size_t size;	  /* As it was asked for. */
	size_t slumber;	  /* In a forked child: what it waits for, in bytes. */
	bool *place;	  /* The flag of its place with room, or NULL. */

	/* The pool that this one replaced, or else the next of the dead. */
	struct own_pool *older;

	_Alignas(CACHE_LINE) shared_t inbox;
	_Alignas(CACHE_LINE) struct block *heads[CLASS_COUNT];
};

static inline struct block *own_first_block(const struct own_pool *own)
{
	return block_of((const char *)(own + 1) + BLOCK_ALIGN);
}

static inline struct range own_range(const struct own_pool *own)
{
	return range_at((uintptr_t)own, own->mapped);
}

/* The smallest size that would have held every block so far (O2). */
static inline size_t own_high_water(const struct own_pool *own)
{
	return block_distance(own_first_block(own), own->end);
}

/* Whether the block at @ptr ends within the size that was asked for. */
static inline bool own_covers(const struct own_pool *own, const void *ptr)
{
	return block_distance(own_first_block(own),
			      block_next(block_of(ptr))) <= own->size;
}

/* Of a new block, what may not be zeros. @end is the marker from before. */
static inline size_t own_dirty_bytes(const struct block *end, const void *ptr,
				     size_t size)
{
	return min_size(excess((uintptr_t)end, (uintptr_t)ptr), size);
}

/* Judging pointers */

static inline bool own_holds(const struct own_pool *own, const void *ptr)
{
	return block_distance(own, ptr) < own->mapped;
}

/* @ptr is in a page of KIND_OWN. */
static inline struct own_pool *own_holding(const void *ptr)
{
	uintptr_t page = round_down((uintptr_t)ptr, PAGE_BYTES);

	return (struct own_pool *)(page - peek(map_label(page)->pages_back) *
						  PAGE_BYTES);
}

/* Whether a block could start at @ptr, which is in the mapping. */
static inline bool own_has_block_at(const struct own_pool *own, const void *ptr)
{
	return !((uintptr_t)ptr % BLOCK_ALIGN) &&
	       (uintptr_t)ptr > (uintptr_t)own_first_block(own);
}

/*
 * The tag of a live block is 0, or else the address of its twin. That is a
 * block of the shared heap, which a measuring run takes for each one beyond the
 * pool's size, because a run that does not measure would.
 */
#define OWN_TAG_FREED 1
#define OWN_TWIN_BITS (((uint64_t)1 << 48) - BLOCK_ALIGN)

static inline bool own_tag_is_live(const struct own_pool *own, uint64_t tag)
{
	return likely(!tag) || (own->can_grow && !(tag & ~OWN_TWIN_BITS));
}

static inline void *own_twin(const void *ptr)
{
	return (void *)(uintptr_t)tag_get(ptr);
}

static inline void own_set_twin(void *ptr, void *twin)
{
	*tag_word(ptr) = tag_key(ptr) ^ (uintptr_t)twin;
}

/* The quick test for the owner, which says no to a block that has a twin. */
static inline bool own_has_live(const struct own_pool *own, const void *ptr)
{
	return likely(own_holds(own, ptr) && own_has_block_at(own, ptr) &&
		      !tag_get(ptr) && !object_is_marked(ptr));
}

/* The link of a free list may have covered the tag since. */
static inline bool own_has_freed(const struct own_pool *own, const void *ptr)
{
	const struct block *block = block_of(ptr);

	return tag_get(ptr) == OWN_TAG_FREED ||
	       (!block_is_used(block) &&
		block_distance(own, block->next) < peek(own->mapped));
}

/* The owner's calls, in own.c. None of these has a loop. */

/*
 * Each of these merges one freed block, if there is any: the first before a
 * request, and the second after it. With two for each request, a backlog
 * shrinks even if every new block comes back through the inbox.
 */
void own_take_in(struct own_pool *own);
void own_catch_up(struct own_pool *own);

/* These return NULL if there is no room. @align is above BLOCK_ALIGN. */
void *own_alloc(struct own_pool *own, size_t size);
void *own_alloc_aligned(struct own_pool *own, size_t size, size_t align);

/* Returns @ptr resized, or else a new block for the caller to move it to. */
void *own_resize(struct own_pool *own, void *ptr, size_t size);

void own_free(struct own_pool *own, void *ptr);

static inline void *own_alloc_any(struct own_pool *own, size_t size,
				  size_t align)
{
	return align > BLOCK_ALIGN ? own_alloc_aligned(own, size, align) :
				     own_alloc(own, size);
}

/* For calls that have no bound anyway. */
void own_take_in_all(struct own_pool *own);

/* Freeing another thread's block, in own_life.c. The block has no twin. */

enum sending {
	SENT,
	SEND_LOST_RACE,
	SEND_TO_ORPHAN /* That is left to own_send(), which may unmap it. */
};

/* One try, with no loop. The block is marked as freed in any case. */
enum sending own_try_send(struct object *object);
void own_send(struct object *object);

/* The life of a pool, in own_life.c */

/* Mapped for all pools, orphans too. */
extern HIDDEN size_t own_mapped_bytes;

/* Of that, what is only waiting to be unmapped (O4). */
extern HIDDEN size_t own_emptied_bytes;

/* NULL if it cannot be mapped. The caller faults it in. */
struct own_pool *own_create(size_t size, bool can_grow);

/* Makes the wilderness at least @size bytes, if the addresses are free. */
bool own_grow(struct own_pool *own, size_t size);

/* For the owner, when it is done with the pool (O4). */
void own_retire(struct own_pool *own);

/* Unmaps the orphans whose last block was freed inside a reserve. */
void own_unmap_dead(void);

/* For the owner. Stops where a header is damaged. */
void own_walk(struct own_pool *own,
	      void (*visit)(struct block *block, void *context), void *context);

#endif
