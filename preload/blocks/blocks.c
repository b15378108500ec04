// SPDX-License-Identifier: MIT
/* Judges pointers. */
#include "blocks.h"

#include "../pages/rows.h"
#include "user.h"

uint64_t secret SELDOM_WRITTEN;
THREAD_LOCAL char this_user;

static struct found found_in_slab(const struct object *object, size_t bin)
{
	struct found found = { FOUND_IN_SLAB, bin, 0, bin_size(bin) };

	if (!is_object_start(bin_shapes[bin].reciprocal,
			     bound_for(bin, bin_shapes[bin].objects), object))
		return (struct found){ .where = FOUND_NOTHING };
	if (slab_has_free(bin, object)) {
		found.where = FOUND_FREED;
		return found;
	}
	found.usable *= guest_length(bin, object);
	if (unlikely(found.usable != bin_size(bin)))
		found.where = found.usable ? FOUND_GUEST : FOUND_NOTHING;
	return found;
}

static struct found found_in_area(const struct object *object)
{
	uintptr_t address = (uintptr_t)object;
	uint64_t tag;

	if (address % BLOCK_ALIGN || map_kind(address - 1) != KIND_AREA)
		return (struct found){ .where = FOUND_NOTHING };
	tag = tag_get(object);
	if (likely(tag < TAG_LIMIT && tag_bin(tag) < BINS))
		return (struct found){ FOUND_IN_AREA, tag_bin(tag), tag,
				       block_user_size(block_of(object)) };
	return (struct found){ .where = object_is_buried(object) ?
						FOUND_FREED :
						FOUND_NOTHING };
}

struct found block_look_up(const void *ptr)
{
	uintptr_t address = (uintptr_t)ptr;
	size_t kind = map_kind(address);

	if (kind == KIND_AREA)
		return found_in_area(ptr);
	if (bin_has_slabs(kind))
		return found_in_slab(ptr, kind);
	if (kind && large_start(address) == address) {
		if (kind == KIND_FORMER_MAPPING)
			return (struct found){ .where = FOUND_FREED };
		return (struct found){ FOUND_LARGE, NO_BIN, 0,
				       large_size(address) };
	}
	if (!(address % BLOCK_ALIGN) && page_passes(address, is_free))
		return (struct found){ .where = FOUND_FREED };
	return (struct found){ .where = FOUND_NOTHING };
}
