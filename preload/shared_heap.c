// SPDX-License-Identifier: MIT
/* Allocates and frees in the shared heap, where the cache cannot help. */
#include "shared_heap.h"

#include <errno.h>

#include "blocks/sweep.h"
#include "checked.h"
#include "monitor.h"
#include "os/system.h"
#include "start.h"
#include "thread/outbox.h"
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
	outboxes_collect_all();
	thread_flush();
	area_collect();
	ptr = alloc_once(request);
	return ptr || settings.check ? ptr : refill_scavenge(request);
}

void *shared_heap_try(const struct request *request)
{
	void *ptr = NULL;

	start_if_needed();
	outboxes_help();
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

void *shared_heap_alloc(const struct request *request)
{
	void *ptr = shared_heap_try(request);

	sweep_after_alloc();
	monitor_call(ptr, request->size);
	return ptr;
}

void *shared_heap_malloc(size_t size)
{
	return shared_heap_alloc(
		&(struct request){ .size = size, .align = BLOCK_ALIGN });
}

void *shared_heap_aligned(size_t align, size_t size)
{
	struct bin *bin = thread_bin(bin_for_aligned(size, align));

	if (likely(bin_serves_aligned(bin, size, align)))
		return bin_pop(bin);
	return shared_heap_alloc(&(struct request){
		.size = size, .align = max_size(align, BLOCK_ALIGN) });
}

static inline void free_finish(void)
{
	outboxes_help();
	monitor_call(NULL, 0);
}

void shared_heap_free(void *ptr)
{
	struct found found;

	if (unlikely(settings.check)) {
		checked_free(ptr);
	} else {
		found = block_find(ptr, TLSF_DOUBLE_FREE);
		spill_any(ptr, thread_cache(), &found);
	}
	free_finish();
}

void shared_heap_free_object(void *ptr, size_t bin)
{
	spill_object(ptr, thread_cache(), bin);
	free_finish();
}

void shared_heap_free_block(void *ptr, uint64_t tag)
{
	spill_block(ptr, thread_cache(), tag);
	free_finish();
}

size_t shared_heap_usable(void *ptr)
{
	return unlikely(settings.check) ? checked_usable(ptr) :
					  block_find_usable(ptr);
}

size_t shared_heap_page_size(void)
{
	return system_page_size();
}

int *shared_heap_errno(void)
{
	return &errno;
}
