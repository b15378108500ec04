/* SPDX-License-Identifier: MIT */
/*
 * A few survivors can pin many slabs to a size that is no longer wanted. A
 * guest is a medium block that lies in adjacent free objects of such a slab.
 *
 *   objects    | survivor | guest ..................... | free | survivor |
 *   tail bits       0         0       1       1       1      0       0
 *
 * G1  A slab that has guests is a host, and has a bound of 0. So no pointer
 *     into it is taken for an object without a look at the bits.
 * G2  In a host, each object of a guest but the first has its tail bit.
 */
#ifndef PRELOAD_GUESTS_H
#define PRELOAD_GUESTS_H

#include "idle.h"
#include "marks.h"
#include "request.h"

#define GUEST_MAX (8 * KIB)

/* No cache holds a guest, so one is worth its time only to save new pages. */
static inline bool guest_suits(const struct request *request)
{
	size_t held = peek(page_usage.held);

	return request->size > SMALL_MAX && request->size <= GUEST_MAX &&
	       unlikely(idle_exceeds(&idle_usage.sparse,
				     max_size(2 * MIB, held / 8))) &&
	       held + MIB / 4 > peek(page_usage.peak_held) &&
	       request->align <= BLOCK_ALIGN;
}

/* NULL if the few slabs that it tries have no room. */
void *guest_alloc(const struct request *request);

/* The objects of the live block at @object: 1 for no guest, 0 in a tail. */
size_t guest_length(size_t bin, const struct object *object);

void guest_free(size_t bin, struct object *object, size_t size);

#endif
