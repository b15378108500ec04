// SPDX-License-Identifier: MIT
/* Making a pool in a buffer. */
#include <string.h>

#include "internal/asan.h"
#include "internal/serve.h"
#include "internal/table.h"

EXPORT size_t tlsf_pool_init(void *handle, size_t size)
{
	uintptr_t start = (uintptr_t)handle;
	struct pool *pool = pool_of(handle);
	struct block *first = first_block_from((uintptr_t)(pool + 1));
	struct block *marker = marker_before(start + size);
	size_t span = block_distance(first, marker);
	size_t classes, table_size, room;

	/* A buffer too small for the fixed parts makes span wrap. */
	if (!handle || start + size < start || span > size ||
	    span < 2 * BLOCK_MIN || span >= BLOCK_LIMIT)
		return (size_t)-1;
	classes = table_classes_for(span);
	table_size = table_block_size(classes);
	if (span < table_size + BLOCK_MIN)
		return (size_t)-1;
	room = span - table_size;

	asan_claim(handle, size);
	watch_prepare();
	watch_mute();
	memset(pool, 0, sizeof(*pool));
	pool_set_table(pool, block_at(first, room), classes);
	pool_clear_heads(pool, CLASS_FIRST);
	block_mark_free(first, room);
	rest_replace(pool, first, room);
	block_set_word(table_block(pool),
		       table_size | BLOCK_USED | BLOCK_PREV_FREE);
	block_mark_end(marker, false);
	pool->areas = area_record(marker, start, start + size, false);
	pool->capacity = span;
	pool_count_taken(pool, table_size);
	pool->seal = pool_seal(pool);
	watch(pool_made, pool);
	if (TLSF_ASAN ? !tlsf_pool_set_checked(handle) :
			platform_check_if_asked(handle))
		room = pool_largest_request(pool) + BLOCK_HEADER;
	watch_unmute();
	return room - BLOCK_HEADER;
}
