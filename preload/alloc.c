// SPDX-License-Identifier: MIT
/* Allocating and freeing where the cache cannot help, and judging pointers. */
#include "alloc.h"

#include <errno.h>

#include "checked.h"
#include "huge.h"
#include "region.h"
#include "settings.h"
#include "start.h"
#include "stats.h"

void request_choose_bin(struct request *request)
{
	size_t size = request->size;

	if (size > CACHED_MAX || request->align > SLAB_MAX || settings.plain)
		return;

	/* Objects are aligned to any power of two that divides their size. */
	if (size <= SLAB_MAX)
		size = round_up(max_size(size, 1), request->align);
	request->extra = cache_missed(bin_for(size));
	if (size > SMALL_MAX && !cache_is_popular(bin_for(size)))
		return;

	/* Its neighbours will go to other threads, so share no line. */
	if (this_thread.cache == &no_cache)
		size = round_up(size, CACHE_LINE);
	request->bin = bin_for(size);
	request->size = bin_size(request->bin);
}

void *alloc_request(struct request *request)
{
	void *ptr = NULL;

	start_if_needed();
	if (likely(request->align < REQUEST_LIMIT &&
		   request->size < REQUEST_LIMIT - request->align)) {
		request_choose_bin(request);
		ptr = unlikely(settings.check) ? checked_serve(request) :
						 serve(request);
	}
	if (unlikely(!ptr))
		errno = ENOMEM;
	else if (request->size > CACHED_MAX)
		stats_note_block(request->size + request->align, false);
	return ptr;
}

void *alloc_uncached(size_t size)
{
	struct request request = { .size = size, .align = BLOCK_ALIGN };

	return alloc_request(&request);
}

void *alloc_aligned(size_t align, size_t size)
{
	size_t rounded = size <= SLAB_MAX ? round_up(size, align) : size;
	struct bin *bin = bin_with_block(rounded);
	struct request request;

	if (likely(bin && !((uintptr_t)bin->first & (align - 1))))
		return bin_pop(bin);
	request = (struct request){ .size = size,
				    .align = max_size(align, BLOCK_ALIGN) };
	return alloc_request(&request);
}

/* Whether a pointer that is not a live block looks as if it had been one. */
static COLD bool was_freed(const struct object *object, struct leaf *leaf)
{
	uintptr_t address = (uintptr_t)object;
	const struct slab *record;

	if (!leaf || address % BLOCK_ALIGN)
		return false;
	record = leaf_slab(leaf, address);
	if (record->bin == BIN_HUGE_FREED && record->start == address)
		return true;
	if (!map_has(address))
		return peek(leaf_unit(leaf, address)->unmapped);
	return object_is_free(object) || object_is_buried(object) ||
	       region_is_clean(address);
}

struct found find_block(void *ptr, enum tlsf_misuse freed_kind)
{
	struct leaf *leaf = map_leaf((uintptr_t)ptr);
	struct slab *record = leaf ? leaf_slab(leaf, (uintptr_t)ptr) : NULL;
	uint64_t tag;

	if (record && slab_holds(record, ptr)) {
		if (unlikely(object_is_free(ptr)))
			tlsf_report_misuse(freed_kind, ptr, record->size);
		return (struct found){ FOUND_IN_SLAB, record, 0, record->size };
	}
	tag = tag_if_any(ptr);
	if (tag < TAG_LIMIT) {
		size_t usable = tag_bin(tag) == NO_BIN ?
					block_user_size(block_of(ptr)) :
					bin_size(tag_bin(tag));

		if (unlikely(object_is_free(ptr)))
			tlsf_report_misuse(freed_kind, ptr, usable);
		return (struct found){ FOUND_IN_POOL, NULL, tag, usable };
	}
	if (record && record->start == (uintptr_t)ptr &&
	    __atomic_load_n(&record->bin, __ATOMIC_ACQUIRE) == BIN_HUGE)
		return (struct found){ FOUND_HUGE, record, 0,
				       record->huge_size };
	tlsf_report_misuse(was_freed(ptr, leaf) ? freed_kind : TLSF_BAD_POINTER,
			   ptr, 0);
}

void free_unguarded(void *ptr)
{
	struct found found = find_block(ptr, TLSF_DOUBLE_FREE);

	if (found.where == FOUND_IN_SLAB)
		free_object(ptr, found.record);
	else if (found.where == FOUND_IN_POOL)
		free_block(ptr, found.tag);
	else
		huge_free(found.record);
}

void free_any(void *ptr)
{
	if (unlikely(settings.check))
		checked_free(ptr);
	else
		free_unguarded(ptr);
}

size_t usable_size_any(void *ptr)
{
	if (unlikely(settings.check))
		return checked_usable(ptr);
	return find_block(ptr, TLSF_BAD_POINTER).usable;
}
