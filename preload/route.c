// SPDX-License-Identifier: MIT
/*
 * Sends a call past the cache to the thread's own pool, or to the shared heap.
 */
#include "route.h"

#include <errno.h>

#include "bounded.h"
#include "resize.h"
#include "shared_heap.h"

void *route_malloc(size_t size)
{
	struct owner *owner = thread_owner();

	return unlikely(owner) ? bounded_malloc(size, owner) :
				 shared_heap_malloc(size);
}

void *route_calloc(size_t size)
{
	struct owner *owner = thread_owner();

	if (unlikely(owner))
		return bounded_calloc(size, owner);
	return shared_heap_alloc(&(struct request){
		.size = size, .align = BLOCK_ALIGN, .zeroed = true });
}

void *route_aligned(size_t align, size_t size)
{
	struct owner *owner = thread_owner();

	return unlikely(owner) ? bounded_aligned(align, size, owner) :
				 shared_heap_aligned(align, size);
}

void *route_resize(void *ptr, size_t size)
{
	struct owner *owner = thread_owner();

	return unlikely(owner) ? bounded_resize(ptr, size, owner) :
				 shared_heap_resize(ptr, size);
}

void route_free(void *ptr)
{
	struct owner *owner = thread_owner();

	if (unlikely(owner))
		bounded_free(ptr, owner);
	else
		shared_heap_free(ptr);
}

void route_free_object(void *ptr, size_t bin)
{
	struct owner *owner = thread_owner();

	if (unlikely(owner))
		bounded_free_shared(ptr, owner);
	else
		shared_heap_free_object(ptr, bin);
}

static NOINLINE void route_free_block(void *ptr)
{
	struct owner *owner = thread_owner();

	if (unlikely(owner))
		bounded_free_shared(ptr, owner);
	else
		shared_heap_free_block(ptr, tag_get(ptr));
}

void free_in_area(void *ptr)
{
	struct bin *bin;

	if (unlikely(!is_tagged(ptr) || object_is_marked(ptr) ||
		     tag_bin(tag_get(ptr)) >= BINS)) {
		route_free(ptr);
		return;
	}
	bin = thread_bin(tag_bin(tag_get(ptr)));
	if (likely(bin_has_room(bin) &&
		   block_user_size(block_of(ptr)) >= bin->least))
		bin_push(bin, ptr);
	else
		route_free_block(ptr);
}

size_t route_usable(void *ptr)
{
	struct owner *owner = thread_owner();

	return owner && !owner_pool(owner)->is_watched ?
		       block_find_usable(ptr) :
		       shared_heap_usable(ptr);
}

size_t route_page_size(void)
{
	struct owner *owner = thread_owner();

	return owner ? owner->page_size : shared_heap_page_size();
}

void *route_refuse_alignment(void)
{
	struct owner *owner = thread_owner();

	*(owner ? owner->errno_place : shared_heap_errno()) = EINVAL;
	return NULL;
}
