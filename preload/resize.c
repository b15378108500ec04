// SPDX-License-Identifier: MIT
/* realloc: in place, else by the kernel, else by copying. */
#include "resize.h"

#include <errno.h>
#include <string.h>

#include "blocks/sweep.h"
#include "checked.h"
#include "monitor.h"
#include "shared_heap.h"
#include "thread/outbox.h"
#include "thread/refill.h"
#include "thread/spill.h"

/*
 * Cutting a larger block in place would leave a hole that its like cannot use.
 */
#define CHEAP_TO_COPY MIB

static bool resize_in_area(void *ptr, const struct found *found, size_t size)
{
	size_t roomy =
		min_size(with_headroom(found->usable, size), AREA_BLOCK_MAX);
	bool medium = roomy > SMALL_MAX && roomy <= MEDIUM_MAX;

	/* A small block that grows is better off in a slab. */
	if (size > AREA_BLOCK_MAX ||
	    (size > found->usable && roomy <= SLAB_MAX && !settings.plain))
		return false;
	return area_resize(ptr, found->tag, roomy,
			   medium ? bin_for(roomy) : NO_BIN);
}

static void *resize_without_copying(void *ptr, const struct found *found,
				    size_t size)
{
	if (size >= REQUEST_LIMIT)
		return NULL;
	if (found->where == FOUND_LARGE)
		return large_resize(ptr, size);
	if (size_still_suits(found->usable, size) ||
	    (found->where == FOUND_IN_AREA && resize_in_area(ptr, found, size)))
		return ptr;
	return NULL;
}

/* Without the headroom, if that is hard to come by. */
static void *alloc_for_move(size_t usable, size_t size)
{
	struct request request = { .size = with_headroom(usable, size),
				   .align = BLOCK_ALIGN,
				   .growing = size > usable };
	void *ptr = NULL;

	if (request.size < REQUEST_LIMIT / 2)
		ptr = refill_alloc(thread_cache(), &request);
	request.size = size;
	return ptr ? ptr : shared_heap_try(&request);
}

static void *resize_unguarded(void *ptr, size_t size)
{
	struct found found = block_find(ptr, TLSF_REALLOC_AFTER_FREE);
	bool cuts_deep = size < found.usable / 2 &&
			 size <= max_size(CHEAP_TO_COPY, found.usable / 16) &&
			 !size_still_suits(found.usable, size);
	void *moved =
		cuts_deep ? NULL : resize_without_copying(ptr, &found, size);
	int saved_errno = errno;

	if (moved)
		return moved;
	moved = alloc_for_move(found.usable, size);
	if (moved) {
		if (found.where == FOUND_LARGE)
			large_copy(moved, ptr, min_size(found.usable, size));
		else
			memcpy(moved, ptr, min_size(found.usable, size));
		spill_any(ptr, thread_cache(), &found);
	} else if (size <= found.usable) {
		resize_without_copying(ptr, &found, size);
		errno = saved_errno;
		return ptr;
	}
	return moved;
}

void *shared_heap_try_resize(void *ptr, size_t size)
{
	outboxes_help();
	return unlikely(settings.check) ? checked_resize(ptr, size) :
					  resize_unguarded(ptr, size);
}

void *shared_heap_resize(void *ptr, size_t size)
{
	ptr = shared_heap_try_resize(ptr, size);
	sweep_after_alloc();
	monitor_call(ptr, size);
	return ptr;
}
