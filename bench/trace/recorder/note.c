// SPDX-License-Identifier: MIT
/* Turns calls into records, and their edge cases into plain calls. */
#include <sys/single_threaded.h>

#include "../../../lib/linux/setting.h"
#include "recorder.h"

static void send(enum record_kind kind, uintptr_t pool, uintptr_t old,
		 uintptr_t new, size_t size)
{
	struct trace_record record = { .kind = kind,
				       .field = { pool, old, new, size } };

	record_send(&record);
}

void note(enum record_kind kind, uintptr_t pool, size_t size)
{
	send(kind, pool, 0, 0, size);
}

void note_pool(uintptr_t pool, size_t size, unsigned int traits)
{
	const char *check = variable("TLSF_CHECK");
	bool is_checked;

	if (check && parse_switch(check, &is_checked) && is_checked)
		traits |= TRAIT_CHECKED;
	note(RECORD_POOL, pool, size);
	if (traits)
		note(RECORD_TRAITS, pool, traits);
}

void note_area(uintptr_t pool, void *area, size_t size)
{
	send(RECORD_AREA, pool, (uintptr_t)area, 0, size);
}

void note_free(enum record_kind kind, uintptr_t pool, void *block)
{
	if (block)
		send(kind, pool, (uintptr_t)block, 0, 0);
}

/*
 * Another thread may be given the old address before we can note that the
 * block moved. So the block first takes a name that no other can have.
 */
void resize_begin(struct request *resize, void *block)
{
	if (!block)
		return;
	if (!resize->size) {
		note_free(resize->kind == RECORD_DEFAULT_REALLOC ?
				  RECORD_DEFAULT_FREE :
				  RECORD_FREE,
			  resize->pool, block);
		return;
	}
	resize->block = resize->known_as = (uintptr_t)block;
	if (!__libc_single_threaded) {
		resize->known_as = (uintptr_t)resize | 1;
		send(RECORD_RENAME, resize->pool, resize->block,
		     resize->known_as, 0);
	}
}

void *note_allocation(const struct request *request, void *block)
{
	struct trace_record record = {
		.kind = request->block ? request->kind :
					 kind_without_block(request->kind),
		.field = { request->pool, request->known_as, (uintptr_t)block,
			   request->size, shift_of(request->align),
			   request->caller },
	};

	if (!block) {
		if (request->known_as != request->block)
			send(RECORD_RENAME, request->pool, request->known_as,
			     request->block, 0);
		record.kind = RECORD_REFUSED;
		record.field[REFUSED_FREE] = request->free_plus_one;
		record.field[REFUSED_LARGEST] = request->largest;
	}
	if (block || (request->size &&
		      !alignment_is_invalid(request->kind, request->align)))
		record_send(&record);
	return block;
}
