// SPDX-License-Identifier: MIT
/* realloc: in place, else by the kernel, else by copying. */
#include "resize.h"

#include <errno.h>
#include <string.h>

#include "alloc.h"
#include "checked.h"
#include "huge.h"
#include "reserve.h"
#include "settings.h"
#include "span.h"
#include "stats.h"

static bool resize_in_pool(void *ptr, const struct found *found, size_t size)
{
	struct heap *heap = heap_by_id(tag_heap_id(found->tag));
	size_t bin = NO_BIN;
	bool resized;

	/* Sizes that the cache serves get what it would have given. */
	if (size <= CACHED_MAX && !settings.plain) {
		if (size <= SMALL_MAX)
			return false;
		size = with_headroom(found->usable, size);
		if (size > SLAB_MAX && size <= CACHED_MAX) {
			bin = bin_for(size);
			size = bin_size(bin);
		}
	}
	if (size > found->usable && !reserve_is_whole() &&
	    huge_suits(size, true))
		return false;
	if (!heap_try_lock(heap))
		return false;
	resized = span_resize(heap, block_of(ptr), size);
	if (resized)
		tag_set(ptr, heap->id, bin);
	heap_leave(heap);
	return resized;
}

static void *resize_without_copying(void *ptr, const struct found *found,
				    size_t size)
{
	void *moved;

	if (found->where == FOUND_IN_POOL)
		return resize_in_pool(ptr, found, size) ? ptr : NULL;
	if (found->where != FOUND_HUGE || size < MIB)
		return NULL;
	moved = huge_resize(found->record, with_headroom(found->usable, size));
	return moved ? moved : huge_resize(found->record, size);
}

/* Without the headroom, if that is hard to come by. */
static void *alloc_for_move(size_t usable, size_t size)
{
	struct request request = { .size = with_headroom(usable, size),
				   .align = BLOCK_ALIGN,
				   .growing = size > usable };
	void *ptr = NULL;

	if (request.size < REQUEST_LIMIT / 2) {
		request_choose_bin(&request);
		ptr = serve_easily(&request);
	}
	return ptr ? ptr : alloc_fast(size);
}

static void *resize_unguarded(void *ptr, size_t size)
{
	struct found found = find_block(ptr, TLSF_REALLOC_AFTER_FREE);
	int saved_errno = errno;
	void *moved = NULL;

	if (size_still_suits(found.usable, size))
		return ptr;
	if (size < REQUEST_LIMIT)
		moved = resize_without_copying(ptr, &found, size);
	if (!moved) {
		moved = alloc_for_move(found.usable, size);
		if (moved) {
			memcpy(moved, ptr, min_size(found.usable, size));
			free_fast(ptr);
		} else if (size < found.usable) {
			errno = saved_errno;
			return ptr;
		}
	}
	if (moved && size > max_size(found.usable, CACHED_MAX))
		stats_note_block(size, true);
	return moved;
}

void *resize_block(void *ptr, size_t size)
{
	if (unlikely(settings.check))
		return checked_resize(ptr, size);
	return resize_unguarded(ptr, size);
}
