/* SPDX-License-Identifier: MIT */
/*
 * The way that each call takes: through the cache, inline, or else past it. A
 * thread with a pool of its own shows no cache, so the inline paths send all
 * its calls on without a test of their own.
 */
#ifndef PRELOAD_ROUTE_H
#define PRELOAD_ROUTE_H

#include "thread/thread.h"

void *route_malloc(size_t size);
void *route_calloc(size_t size);

/* @align is a power of two. */
void *route_aligned(size_t align, size_t size);

/* @size is not 0. */
void *route_resize(void *ptr, size_t size);

void route_free(void *ptr);
void route_free_object(void *ptr, size_t bin);
void free_in_area(void *ptr);
size_t route_usable(void *ptr);
size_t route_page_size(void);

/* Sets errno to EINVAL, and returns NULL. */
COLD void *route_refuse_alignment(void);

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

	return likely(bin) ? bin_pop(bin) : route_malloc(size);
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
			route_free_object(ptr, glance(label->kind));
	} else if (label && glance(label->kind) == KIND_AREA) {
		free_in_area(ptr);
	} else if (ptr) {
		route_free(ptr);
	}
}

#endif
