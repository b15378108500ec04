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

static struct found found_in_own(const struct object *object)
{
	const struct own_pool *own = own_holding(object);

	if (!own_has_block_at(own, object))
		return (struct found){ .where = FOUND_NOTHING };
	if (likely(own_tag_is_live(own, tag_get(object))))
		return (struct found){ FOUND_IN_OWN, NO_BIN, tag_get(object),
				       block_user_size(block_of(object)) };
	return (struct found){ .where = own_has_freed(own, object) ?
						FOUND_FREED :
						FOUND_NOTHING };
}

struct found block_look_up(const void *ptr)
{
	uintptr_t address = (uintptr_t)ptr;
	size_t kind = map_kind(address);

	if (kind == KIND_AREA)
		return found_in_area(ptr);
	if (kind == KIND_OWN)
		return found_in_own(ptr);
	if (bin_has_slabs(kind))
		return found_in_slab(ptr, kind);
	if (kind && large_start(address) == address) {
		if (kind == KIND_FORMER_MAPPING || map_page(address)->posted)
			return (struct found){ .where = FOUND_FREED };
		return (struct found){ FOUND_LARGE, NO_BIN, 0,
				       large_size(address) };
	}
	if (!(address % BLOCK_ALIGN) && page_passes(address, is_free))
		return (struct found){ .where = FOUND_FREED };
	return (struct found){ .where = FOUND_NOTHING };
}
