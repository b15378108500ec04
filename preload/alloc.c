// SPDX-License-Identifier: MIT
/* Allocating and freeing where the cache cannot help. */
#include "alloc.h"

#include <errno.h>

#include "blocks/sweep.h"
#include "checked.h"
#include "monitor.h"
#include "start.h"
#include "thread/refill.h"
#include "thread/spill.h"

static inline void *alloc_once(const struct request *request)
{
	if (unlikely(settings.check))
		return checked_alloc(request);
	return refill_alloc(thread_cache(), request);
}

static COLD void *alloc_after_collecting(const struct request *request)
{
	void *ptr;

	checked_flush();
	thread_flush();
	area_collect();
	ptr = alloc_once(request);
	return ptr || settings.check ? ptr : refill_scavenge(request);
}

void *alloc_unmonitored(const struct request *request)
{
	void *ptr = NULL;

	start_if_needed();
	if (likely(request->align < REQUEST_LIMIT &&
		   request->size < REQUEST_LIMIT - request->align)) {
		ptr = alloc_once(request);
		if (unlikely(!ptr))
			ptr = alloc_after_collecting(request);
	}
	if (unlikely(!ptr))
		errno = ENOMEM;
	return ptr;
}

void *alloc_request(const struct request *request)
{
	void *ptr = alloc_unmonitored(request);

	sweep_after_alloc();
	monitor_call(ptr, request->size);
	return ptr;
}

void *alloc_uncached(size_t size)
{
	return alloc_request(
		&(struct request){ .size = size, .align = BLOCK_ALIGN });
}

void *alloc_aligned(size_t align, size_t size)
{
	struct bin *bin = thread_bin(bin_for_aligned(size, align));

	if (likely(bin_serves(bin, size) &&
		   !((uintptr_t)bin->first & (align - 1))))
		return bin_pop(bin);
	return alloc_request(&(struct request){
		.size = size, .align = max_size(align, BLOCK_ALIGN) });
}

void free_any(void *ptr)
{
	struct found found;

	if (unlikely(settings.check)) {
		checked_free(ptr);
	} else {
		found = block_find(ptr, TLSF_DOUBLE_FREE);
		spill_any(ptr, thread_cache(), &found);
	}
	monitor_call(NULL, 0);
}

void free_past_slab_bin(void *ptr, size_t bin)
{
	spill_object(ptr, thread_cache(), bin);
	monitor_call(NULL, 0);
}

static NOINLINE void free_past_bin(void *ptr, uint64_t tag)
{
	spill_block(ptr, thread_cache(), tag);
	monitor_call(NULL, 0);
}

void free_in_area(void *ptr)
{
	struct bin *bin;

	if (unlikely(!is_tagged(ptr) || object_is_marked(ptr) ||
		     tag_bin(tag_get(ptr)) >= BINS)) {
		free_any(ptr);
		return;
	}
	bin = thread_bin(tag_bin(tag_get(ptr)));
	if (likely(bin_has_room(bin) &&
		   block_user_size(block_of(ptr)) >= bin->least))
		bin_push(bin, ptr);
	else
		free_past_bin(ptr, tag_get(ptr));
}

size_t usable_size_any(void *ptr)
{
	struct found found;

	if (unlikely(settings.check))
		return checked_usable(ptr);
	found = block_look_up(ptr);
	if (found.where <= FOUND_FREED)
		tlsf_report_misuse(TLSF_BAD_POINTER, ptr, 0);
	return found.usable;
}
