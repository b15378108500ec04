/* SPDX-License-Identifier: MIT */
/* Allocating and freeing: the paths through the cache, inline. */
#ifndef PRELOAD_ALLOC_H
#define PRELOAD_ALLOC_H

#include "cache.h"
#include "request.h"
#include "slab.h"

/* alloc.c */

/* Rounds @request to a bin, if it has one, and lets the cache know. */
void request_choose_bin(struct request *request);

/* Fills in the rest of @request from its size and alignment. Sets errno. */
void *alloc_request(struct request *request);
void *alloc_uncached(size_t size);

/* @align is a power of two. */
void *alloc_aligned(size_t align, size_t size);

/* A live block, as found from its address. */
struct found {
	enum {
		FOUND_IN_SLAB,
		FOUND_IN_POOL,
		FOUND_HUGE
	} where;
	struct slab *record;
	uint64_t tag;
	size_t usable;
};

/* Stops the program if @ptr is not a live block: as @freed_kind if it was. */
struct found find_block(void *ptr, enum tlsf_misuse freed_kind);

void free_unguarded(void *ptr);
void free_any(void *ptr);
size_t usable_size_any(void *ptr);

/* The bin that can serve @size now, or NULL. */
HOT_INLINE struct bin *bin_with_block(size_t size)
{
	struct bin *bin;

	if (unlikely(size > CACHED_MAX))
		return NULL;
	bin = thread_bin(bin_for(size));
	return likely(bin->first) ? bin : NULL;
}

HOT_INLINE void *alloc_fast(size_t size)
{
	struct bin *bin = bin_with_block(size);

	return likely(bin) ? bin_pop(bin) : alloc_uncached(size);
}

HOT_INLINE void free_object(struct object *object, struct slab *slab)
{
	struct bin *bin = thread_bin(slab->bin);

	if (likely(bin->room))
		bin_push(bin, object);
	else
		cache_spill_object(object, slab);
}

HOT_INLINE void free_block(struct object *object, uint64_t tag)
{
	struct bin *bin = thread_bin(tag_bin(tag));

	if (likely(bin->room))
		bin_push(bin, object);
	else
		cache_spill_block(object, tag);
}

/*
 * The tag of the pool block at @ptr, or TAG_LIMIT or more if there is none. A
 * huge block may start where a region ends that another thread is unmapping.
 */
HOT_INLINE uint64_t tag_if_any(const void *ptr)
{
	uintptr_t address = (uintptr_t)ptr;

	if (unlikely(address % BLOCK_ALIGN || !map_has(address)))
		return TAG_LIMIT;
	if (unlikely(!(address % UNIT_SIZE)) && !map_has(address - TAG_SIZE))
		return TAG_LIMIT;
	return tag_get(ptr);
}

/* The slab of @ptr if it is a live object, and found at the first try. */
HOT_INLINE struct slab *slab_if_any(void *ptr)
{
	struct leaf *leaf = map_first_leaf((uintptr_t)ptr);
	struct slab *slab;

	if (unlikely(!leaf))
		return NULL;
	slab = leaf_slab(leaf, (uintptr_t)ptr);
	if (unlikely(!slab_holds(slab, ptr) || object_is_free(ptr)))
		return NULL;
	return slab;
}

/* The bin of @ptr if it is live and has one. */
HOT_INLINE size_t bin_if_any(void *ptr)
{
	const struct slab *slab = slab_if_any(ptr);
	uint64_t tag;

	if (likely(slab))
		return slab->bin;
	tag = tag_if_any(ptr);
	if (tag >= TAG_LIMIT || object_is_free(ptr))
		return NO_BIN;
	return tag_bin(tag);
}

HOT_INLINE void free_fast(void *ptr)
{
	struct slab *slab = slab_if_any(ptr);
	uint64_t tag;

	if (likely(slab)) {
		free_object(ptr, slab);
		return;
	}
	if (!ptr)
		return;
	tag = tag_if_any(ptr);
	if (likely(tag < TAG_LIMIT && !object_is_free(ptr)))
		free_block(ptr, tag);
	else
		free_any(ptr);
}

#endif
