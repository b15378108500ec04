/* SPDX-License-Identifier: MIT */
/* Allocating and freeing: the paths through the cache, inline. */
#ifndef PRELOAD_ALLOC_H
#define PRELOAD_ALLOC_H

#include "thread/thread.h"

/* alloc.c */

/* NULL, with errno set, only after everything has been tried. */
void *alloc_request(const struct request *request);
void *alloc_unmonitored(const struct request *request);
void *alloc_uncached(size_t size);

/* @align is a power of two. */
void *alloc_aligned(size_t align, size_t size);

void free_any(void *ptr);
void free_in_area(void *ptr);
void free_past_slab_bin(void *ptr, size_t bin);
size_t usable_size_any(void *ptr);

/* The bin whose top block holds @size, or NULL. */
HOT_INLINE struct bin *bin_with_block(size_t size)
{
	struct bin *bin;

	if (unlikely(size > MEDIUM_MAX))
		return NULL;
	bin = thread_bin(bin_for(size));
	return likely(bin_serves(bin, size)) ? bin : NULL;
}

HOT_INLINE void *alloc_fast(size_t size)
{
	struct bin *bin = bin_with_block(size);

	return likely(bin) ? bin_pop(bin) : alloc_uncached(size);
}

/* Other regions go the slow way, like any pointer that is not found at once. */
HOT_INLINE const struct label *label_in_first_region(const void *ptr)
{
	size_t page = region_page(&first_region, (uintptr_t)ptr);
	const struct leaf *leaf;

	if (unlikely(page / LEAF_PAGES >= REGION_LEAVES))
		return NULL;
	leaf = glance(first_region.leaves[page / LEAF_PAGES]);
	return likely(leaf) ? &leaf->labels[page % LEAF_PAGES] : NULL;
}

/* Whether @ptr is an object of a slab, and one that is marked if free (S4). */
HOT_INLINE bool label_vouches(const struct label *label, const void *ptr)
{
	return is_object_start(glance(label->reciprocal), glance(label->bound),
			       ptr);
}

/* Whether @ptr, in a page of an area, has a tag that can be read at once. */
HOT_INLINE bool is_tagged(const void *ptr)
{
	return likely(!((uintptr_t)ptr % BLOCK_ALIGN)) &&
	       likely((uintptr_t)ptr % PAGE_BYTES) &&
	       likely(tag_get(ptr) < TAG_LIMIT);
}

/* Of a live or cached block. 0 if @ptr has to be looked up the slow way. */
HOT_INLINE size_t usable_size_fast(const void *ptr)
{
	const struct label *label = label_in_first_region(ptr);

	if (unlikely(!label))
		return 0;
	if (unlikely(glance(label->kind) == KIND_AREA))
		return is_tagged(ptr) ? block_user_size(block_of(ptr)) : 0;
	return likely(label_vouches(label, ptr)) ?
		       bin_size(glance(label->kind)) :
		       0;
}

HOT_INLINE void free_fast(void *ptr)
{
	const struct label *label = label_in_first_region(ptr);

	if (likely(label && label_vouches(label, ptr) &&
		   !object_is_marked(ptr))) {
		struct bin *bin = thread_bin(glance(label->kind));

		if (likely(bin_has_room(bin)))
			bin_push(bin, ptr);
		else
			free_past_slab_bin(ptr, glance(label->kind));
	} else if (label && glance(label->kind) == KIND_AREA) {
		free_in_area(ptr);
	} else if (ptr) {
		free_any(ptr);
	}
}

#endif
