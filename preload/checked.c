// SPDX-License-Identifier: MIT
#include "checked.h"

#include <errno.h>
#include <string.h>

#include "alloc.h"
#include "guard.h"
#include "huge.h"
#include "output.h"
#include "resize.h"
#include "settings.h"
#include "span.h"

/* Nobody waits (P1), so a thread that finds one ward busy uses the next. */
#define WARDS 4

static struct ward {
	bool busy;
	struct quarantine quarantine;
} wards[WARDS];

/* Its address owns our blocks, as a pool's does its own. */
#define OWNER wards

static bool exiting;

static _Noreturn void stop(struct fault fault)
{
	if (peek(exiting))
		output_restore_stderr();
	tlsf_report_misuse(fault.kind, fault.ptr, fault.size);
}

/* Looking at every block */

static void audit_carrier(void *carrier, size_t room)
{
	struct guarded block = tlsf_guard_read_carrier(carrier, room);
	struct guarded again;
	struct fault fault;

	if (block.state != GUARD_LIVE && block.state != GUARD_HELD)
		return;
	fault = tlsf_guard_verify(&block);

	/* Its user may have been resizing or freeing it just now. */
	again = tlsf_guard_read(block.ptr);
	if (fault.kind && again.state == block.state &&
	    again.size == block.size)
		stop(fault);
}

/* Goes as far as the headers are whole. */
static void audit_span(uintptr_t start)
{
	struct block *block = span_first_block(start);

	while (block_size(block) >= BLOCK_MIN &&
	       !(block_size(block) % BLOCK_ALIGN) &&
	       block_size(block) < BLOCK_LIMIT &&
	       map_has((uintptr_t)block_next(block))) {
		if (block_is_used(block))
			audit_carrier(block_object(block),
				      block_user_size(block));
		block = block_next(block);
	}
}

static void audit_unit(struct unit *unit, uintptr_t start)
{
	size_t mark = peek(unit->span_starts);
	struct heap *heap = mark ? heap_by_id(mark - 1) : NULL;

	if (!heap || !heap_try_lock(heap))
		return;
	if (peek(unit->span_starts) == mark)
		audit_span(start);
	heap_unlock(heap);
}

static void audit_leaf(struct leaf *leaf)
{
	for (size_t i = 0; i < ARRAY_SIZE(leaf->units); i++)
		audit_unit(&leaf->units[i],
			   leaf->window * WINDOW_SIZE + i * UNIT_SIZE);

	/* No lock keeps another thread from unmapping a huge block. */
	for (size_t i = 0; i < ARRAY_SIZE(leaf->slabs); i++) {
		struct slab *record = &leaf->slabs[i];

		if (__libc_single_threaded && record->bin == BIN_HUGE)
			audit_carrier((void *)record->start, record->huge_size);
	}
}

/* Stops at the first overrun or late write. Passes over busy heaps. */
static COLD void audit(void)
{
	for (size_t slot = 0; slot < ROOT_SLOTS; slot++) {
		struct leaf *leaf = map_first_leaf(slot * WINDOW_SIZE);

		for (; leaf;
		     leaf = __atomic_load_n(&leaf->next, __ATOMIC_ACQUIRE))
			audit_leaf(leaf);
	}
}

__attribute__((destructor)) static void checked_finish(void)
{
	if (!settings.check)
		return;
	poke(exiting, true);
	audit();
}

void checked_start(void)
{
	output_start(true);
}

/* Damage to one block's record is usually an overrun of another block. */
static void report(struct fault fault)
{
	if (fault.kind == TLSF_BAD_HEADER)
		audit();
	if (fault.kind)
		stop(fault);
}

/* The quarantine */

static bool ward_try_lock(struct ward *ward)
{
	return !__atomic_exchange_n(&ward->busy, true, __ATOMIC_ACQUIRE);
}

static void ward_unlock(struct ward *ward)
{
	__atomic_store_n(&ward->busy, false, __ATOMIC_RELEASE);
}

/* NULL if all are busy. */
static struct ward *ward_enter(void)
{
	for (struct ward *ward = wards; ward < wards + WARDS; ward++) {
		if (ward_try_lock(ward)) {
			report(tlsf_quarantine_glance(&ward->quarantine));
			return ward;
		}
	}
	return NULL;
}

static void ward_evict(struct ward *ward)
{
	void *carrier;

	report(tlsf_quarantine_pop(&ward->quarantine, &carrier));
	free_unguarded(carrier);
}

bool checked_flush(void)
{
	bool freed = false;

	for (struct ward *ward = wards; ward < wards + WARDS; ward++) {
		if (!ward_try_lock(ward))
			continue;
		for (; ward->quarantine.oldest; freed = true)
			ward_evict(ward);
		ward_unlock(ward);
	}
	return freed;
}

/* A huge block is unmapped at once, which catches a late write better. */
static void retire(const struct guarded *block)
{
	struct ward *ward = NULL;

	if (find_block(block->carrier, TLSF_DOUBLE_FREE).where != FOUND_HUGE) {
		tlsf_guard_retire(block);
		ward = ward_enter();
	}
	if (!ward) {
		free_unguarded(block->carrier);
		return;
	}
	report(tlsf_quarantine_push(&ward->quarantine, block));
	while (quarantine_exceeds(&ward->quarantine, QUARANTINE_MOST))
		ward_evict(ward);
	ward_unlock(ward);
}

/* Allocating */

/* The block can grow to @room bytes without moving. */
static void *serve_with_room(struct request *request, size_t room)
{
	struct request outer = { .size = guard_request(room, request->align),
				 .align = request->align };
	struct ward *ward = ward_enter();
	void *carrier;

	if (ward)
		ward_unlock(ward);
	if (outer.size >= REQUEST_LIMIT - outer.align)
		return NULL;
	carrier = serve(&outer);
	if (!carrier && checked_flush())
		carrier = serve(&outer);
	if (!carrier)
		return NULL;
	request->zeros = outer.zeros;
	return tlsf_guard_wrap(carrier, request->size, request->align, OWNER);
}

void *checked_serve(struct request *request)
{
	return serve_with_room(request, request->size);
}

/* Judging pointers */

/* The map's record of a huge carrier, live or freed, whose block is @ptr. */
static const struct slab *huge_carrier_of(uintptr_t ptr)
{
	for (size_t offset = GUARD_FRONT; offset && offset < ptr; offset *= 2) {
		struct leaf *leaf = map_leaf(ptr - offset);
		const struct slab *record =
			leaf ? leaf_slab(leaf, ptr - offset) : NULL;

		if (record && peek(record->start) == ptr - offset &&
		    (peek(record->bin) == BIN_HUGE_FREED ||
		     (peek(record->bin) == BIN_HUGE &&
		      record->huge_size > offset)))
			return record;
		if (ptr % (2 * offset))
			break;
	}
	return NULL;
}

/* @ptr has no record. Returns only if it is a live block that never had one. */
static struct guarded admit_unguarded(void *ptr, enum tlsf_misuse freed)
{
	struct found found;
	struct guarded rider;

	if (tag_if_any(block_at(ptr, -GUARD_FRONT)) < TAG_LIMIT)
		report((struct fault){ TLSF_BAD_HEADER, ptr, 0 });
	if (map_has((uintptr_t)ptr) && !slab_if_any(ptr) &&
	    tag_if_any(ptr) >= TAG_LIMIT)
		audit();
	found = find_block(ptr, freed);
	rider = tlsf_guard_read_carrier(ptr, found.usable);
	if (rider.state != GUARD_NONE && rider.carrier == ptr)
		stop((struct fault){ TLSF_BAD_POINTER, ptr, 0 });
	return (struct guarded){ .ptr = ptr, .size = found.usable };
}

/* Stops the program unless @ptr is a live block. Unguarded ones are NONE. */
static struct guarded admit(void *ptr, enum tlsf_misuse freed)
{
	uintptr_t address = (uintptr_t)ptr;
	struct guarded block = { .ptr = ptr };
	const struct slab *huge = NULL;

	if (address % BLOCK_ALIGN)
		stop((struct fault){ TLSF_BAD_POINTER, ptr, 0 });
	if (!map_has(address))
		huge = huge_carrier_of(address);
	if (huge && peek(huge->bin) == BIN_HUGE_FREED)
		stop((struct fault){ freed, ptr, 0 });
	if (huge || (map_has(address) && map_has(address - GUARD_FRONT)))
		block = tlsf_guard_read(ptr);
	if (block.state == GUARD_NONE && !huge)
		return admit_unguarded(ptr, freed);
	report(tlsf_guard_admit(&block, OWNER, freed));
	return block;
}

static void release(const struct guarded *block)
{
	if (block->state == GUARD_LIVE)
		retire(block);
	else
		free_unguarded(block->ptr);
}

void checked_free(void *ptr)
{
	struct guarded block = admit(ptr, TLSF_DOUBLE_FREE);

	release(&block);
}

size_t checked_usable(void *ptr)
{
	return admit(ptr, TLSF_BAD_POINTER).size;
}

/* The most that @block can hold without moving. */
static size_t room_of(const struct guarded *block)
{
	if (block->state != GUARD_LIVE)
		return block->size;
	return find_block(block->carrier, TLSF_REALLOC_AFTER_FREE).usable -
	       guard_extent(block, 0);
}

static void *resize_in_place(const struct guarded *block, size_t size)
{
	if (block->state == GUARD_LIVE)
		tlsf_guard_resize(block, size);
	return block->ptr;
}

void *checked_resize(void *ptr, size_t size)
{
	struct guarded block = admit(ptr, TLSF_REALLOC_AFTER_FREE);
	struct request request = { .size = size, .align = BLOCK_ALIGN };
	size_t roomy = with_headroom(block.size, size);
	size_t room = room_of(&block);
	void *moved;

	if (size <= room && size_still_suits(max_size(block.size, size), size))
		return resize_in_place(&block, size);
	moved = serve_with_room(&request, roomy);
	if (!moved && roomy > size)
		moved = serve_with_room(&request, size);
	if (!moved && size <= room)
		return resize_in_place(&block, size);
	if (!moved) {
		errno = ENOMEM;
		return NULL;
	}
	memcpy(moved, ptr, min_size(block.size, size));
	release(&block);
	return moved;
}
