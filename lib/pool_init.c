// SPDX-License-Identifier: MIT
/* Making a pool in a buffer. */
#include <string.h>

#include "internal/asan.h"
#include "internal/serve.h"
#include "internal/table.h"

#ifndef TLSF_CHECKED
#define TLSF_CHECKED 0
#endif

/* A macro, so that not even an unoptimised build refers to checked mode. */
#if TLSF_CHECKED || TLSF_ASAN
#define checks_are_wanted() true
#elif defined(TLSF_LINUX)
#define checks_are_wanted() tlsf_checks_wanted()
#else
#define checks_are_wanted() false
#endif

static struct block *first_block_of(void *handle)
{
	return first_block_from((uintptr_t)(pool_of(handle) + 1));
}

/* The bytes for blocks in a buffer, or 0 if it will not do. */
static size_t buffer_span(void *handle, size_t size)
{
	uintptr_t start = (uintptr_t)handle;
	size_t span = block_distance(first_block_of(handle),
				     marker_before(start + size));

	/* A buffer too small for the fixed parts makes span wrap. */
	if (!handle || start + size < start || span > size ||
	    span < 2 * BLOCK_MIN || span >= BLOCK_LIMIT)
		return 0;
	return span;
}

/* Leaves @room bytes free, or none, and gives the table the rest. */
ALWAYS_INLINE size_t pool_make(void *handle, size_t size, size_t room,
			       size_t classes)
{
	uintptr_t start = (uintptr_t)handle;
	struct pool *pool = pool_of(handle);
	struct block *first = first_block_of(handle);
	struct block *marker = marker_before(start + size);
	size_t span = block_distance(first, marker);

	asan_claim(handle, size);
	watch_prepare();
	watch_mute();
	memset(pool, 0, sizeof(*pool));
	pool_set_table(pool, block_at(first, room), classes);
	pool_clear_heads(pool, CLASS_FIRST);
	if (room) {
		block_mark_free(first, room);
		rest_replace(pool, first, room);
	}
	block_set_word(table_block(pool), (span - room) | BLOCK_USED |
						  (room ? BLOCK_PREV_FREE : 0));
	block_mark_end(marker, false);
	pool->areas = area_record(marker, start, start + size, false);
	pool->capacity = span;
	pool_count_taken(pool, span - room);
	pool->seal = pool_seal(pool);
	pool_claim(pool);
	record_pool_made(handle, size);
	if (watching())
		tlsf_watch_pool(pool);
	if (checks_are_wanted() && !tlsf_pool_set_checked(handle))
		room = pool_largest_request(pool) + BLOCK_HEADER;
	watch_unmute();
	return room - BLOCK_HEADER;
}

EXPORT size_t tlsf_pool_init(void *handle, size_t size)
{
	size_t span = buffer_span(handle, size), classes, table_size;

	if (!span)
		return (size_t)-1;
	classes = table_classes_for(span);
	table_size = table_block_size(classes);
	if (span < table_size + BLOCK_MIN)
		return (size_t)-1;
	return pool_make(handle, size, span - table_size, classes);
}

EXPORT int tlsf_pool_init_empty(void *handle, size_t size)
{
	size_t room =
		checks_are_wanted() ? block_size_for(sizeof(struct hooks)) : 0;
	size_t span = buffer_span(handle, size), classes;

	if (!span || span < room + table_block_size(table_classes_for(span)))
		return -1;
	classes = CLASS_FIRST + (span - room - BLOCK_HEADER) / WORD;
	pool_make(handle, size, room, min_size(classes, CLASS_COUNT));
	return 0;
}
