// SPDX-License-Identifier: MIT
/* realloc: in place, else by the kernel, else by copying. */
#include "resize.h"

#include <errno.h>
#include <string.h>

#include "alloc.h"
#include "blocks/sweep.h"
#include "checked.h"
#include "monitor.h"
#include "thread/refill.h"
#include "thread/spill.h"

static bool resize_in_area(void *ptr, const struct found *found, size_t size)
{
	size_t roomy =
		min_size(with_headroom(found->usable, size), AREA_BLOCK_MAX);
	bool medium = roomy > SMALL_MAX && roomy <= MEDIUM_MAX;

	/* A small block is cheap to copy, and better off in a slab. */
	if (size > AREA_BLOCK_MAX ||
	    (roomy <= (size > found->usable ? SLAB_MAX : SMALL_MAX) &&
	     !settings.plain))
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
		return size >= min_size(found->usable, AREA_BLOCK_MAX) / 2 ?
			       large_resize(ptr, size) :
			       NULL;
	if (size_still_suits(found->usable, size))
		return ptr;
	return found->where == FOUND_IN_AREA &&
			       resize_in_area(ptr, found, size) ?
		       ptr :
		       NULL;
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
	return ptr ? ptr :
		     alloc_unmonitored(&(struct request){
			     .size = size, .align = BLOCK_ALIGN });
}

static void *resize_unguarded(void *ptr, size_t size)
{
	struct found found = block_find(ptr, TLSF_REALLOC_AFTER_FREE);
	void *moved = resize_without_copying(ptr, &found, size);
	int saved_errno = errno;

	if (moved)
		return moved;
	moved = alloc_for_move(found.usable, size);
	if (moved) {
		memcpy(moved, ptr, min_size(found.usable, size));
		spill_any(ptr, thread_cache(), &found);
	} else if (size <= found.usable) {
		errno = saved_errno;
		return ptr;
	}
	return moved;
}

void *resize_block(void *ptr, size_t size)
{
	ptr = unlikely(settings.check) ? checked_resize(ptr, size) :
					 resize_unguarded(ptr, size);
	sweep_after_alloc();
	monitor_call(ptr, size);
	return ptr;
}
