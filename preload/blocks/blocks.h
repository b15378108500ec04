/* SPDX-License-Identifier: MIT */
/* Blocks of any kind: what a pointer is, and where a size goes. */
#ifndef PRELOAD_BLOCKS_H
#define PRELOAD_BLOCKS_H

#include "areas.h"
#include "guests.h"
#include "large.h"
#include "own.h"
#include "slab.h"

/* A live block, as found from its address. */
struct found {
	enum {
		FOUND_NOTHING,
		FOUND_FREED,
		FOUND_IN_SLAB,
		FOUND_GUEST,
		FOUND_IN_AREA,
		FOUND_IN_OWN,
		FOUND_LARGE
	} where;
	size_t bin;
	uint64_t tag;
	size_t usable; /* 0 if it is not known. */
};

/*
 * Never reads a live block (P5), and so takes a cached one for live. It has no
 * loop, since a thread with a pool of its own calls it too.
 */
struct found block_look_up(const void *ptr);

/* Stops the program if @ptr is not a live block: as @freed_kind if it was. */
static inline struct found block_find(const void *ptr,
				      enum tlsf_misuse freed_kind)
{
	struct found found = block_look_up(ptr);

	if (found.where > FOUND_FREED && found.where != FOUND_LARGE &&
	    unlikely(object_is_marked(ptr)))
		found.where = FOUND_FREED;
	if (unlikely(found.where <= FOUND_FREED))
		tlsf_report_misuse(found.where == FOUND_FREED ?
					   freed_kind :
					   TLSF_BAD_POINTER,
				   ptr, found.usable);
	return found;
}

/* Stops the program unless @ptr is a live or cached block. */
static inline size_t block_find_usable(const void *ptr)
{
	struct found found = block_look_up(ptr);

	if (unlikely(found.where <= FOUND_FREED))
		tlsf_report_misuse(TLSF_BAD_POINTER, ptr, 0);
	return found.usable;
}

/* From an area or as a large block, and never to be cached. */
static inline void *block_alloc(const struct request *request)
{
	if (request->align <= PAGE_BYTES / 2 &&
	    request->size <= AREA_BLOCK_MAX - request->align)
		return area_alloc(request, NO_BIN, NULL);
	return large_alloc(request);
}

#endif
