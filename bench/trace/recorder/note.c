// SPDX-License-Identifier: MIT
/* Turns calls into records, and their edge cases into plain calls. */
#include <sys/single_threaded.h>

#include "recorder.h"

/* Rounds up, as memalign() does. */
static unsigned int shift_of(size_t align)
{
	return align > 1 ? 64 - __builtin_clzll(align - 1) : 0;
}

static void send(enum record_kind kind, uintptr_t pool, uintptr_t old,
		 uintptr_t new, size_t size, size_t align)
{
	struct record record = {
		.kind = kind,
		.field = { pool, old, new, size, shift_of(align) },
	};

	record_send(&record);
}

void note(enum record_kind kind, uintptr_t pool, size_t size)
{
	send(kind, pool, 0, 0, size, 0);
}

void *note_allocation(enum record_kind kind, uintptr_t pool, void *block,
		      size_t size, size_t align)
{
	if (block)
		send(kind, pool, 0, (uintptr_t)block, size, align);
	else if (size)
		note(RECORD_REFUSED, pool, size);
	return block;
}

void note_free(enum record_kind kind, uintptr_t pool, void *block)
{
	if (block)
		send(kind, pool, (uintptr_t)block, 0, 0, 0);
}

/*
 * Another thread may be given the old address before we can note that the
 * block moved. So the block first takes a name that no other can have.
 */
void resize_begin(struct resize *resize)
{
	resize->known_as = resize->block;
	if (!resize->block)
		return;
	if (!resize->size) {
		note_free(resize->kind == RECORD_DEFAULT_REALLOC ?
				  RECORD_DEFAULT_FREE :
				  RECORD_FREE,
			  resize->pool, (void *)resize->block);
	} else if (!__libc_single_threaded) {
		resize->known_as = (uintptr_t)resize | 1;
		send(RECORD_RENAME, resize->pool, resize->block,
		     resize->known_as, 0, 0);
	}
}

static enum record_kind allocation_for(enum record_kind resize)
{
	if (resize == RECORD_DEFAULT_REALLOC)
		return RECORD_DEFAULT_MALLOC;
	return resize == RECORD_REALLOC ? RECORD_MALLOC : RECORD_MEMALIGN;
}

void *resize_end(const struct resize *resize, void *result)
{
	if (result && resize->block && resize->size) {
		send(resize->kind, resize->pool, resize->known_as,
		     (uintptr_t)result, resize->size, resize->align);
		return result;
	}
	if (resize->known_as != resize->block)
		send(RECORD_RENAME, resize->pool, resize->known_as,
		     resize->block, 0, 0);
	return note_allocation(allocation_for(resize->kind), resize->pool,
			       result, resize->size, resize->align);
}
