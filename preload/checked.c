// SPDX-License-Identifier: MIT
#include "checked.h"

#include <errno.h>
#include <string.h>

#include "blocks/headroom.h"
#include "internal/guards.h"
#include "os/breach.h"
#include "os/output.h"
#include "thread/owner.h"
#include "thread/spill.h"
#include "thread_stats.h"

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

static void audit_block(struct block *block, void *unused)
{
	(void)unused;
	if (block_is_used(block))
		audit_carrier(block_object(block), block_user_size(block));
}

/* No lock keeps another thread from freeing a large block, and unmapping it. */
static void audit_page(uintptr_t page, size_t kind, void *unused)
{
	if (kind == KIND_AREA)
		area_walk(page, audit_block, unused);
	else if (__libc_single_threaded &&
		 (kind == KIND_RUN || kind == KIND_MAPPING))
		audit_carrier((void *)large_start(page), large_size(page));
}

void checked_audit_own(struct own_pool *own)
{
	if (!settings.check)
		return;
	own_take_in_all(own);
	own_walk(own, audit_block, NULL);
}

/*
 * Stops at the first overrun or late write. Passes over busy areas, and over
 * the pools of other threads, which each looks at as it exits.
 */
static COLD void audit(void)
{
	map_visit_kinds(audit_page, NULL);
	if (thread_owner())
		checked_audit_own(owner_pool(thread_owner()));
}

__attribute__((destructor(101))) static void checked_finish(void)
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

static void free_unguarded(void *ptr)
{
	struct found found = block_find(ptr, TLSF_DOUBLE_FREE);

	spill_any(ptr, NO_CACHE, &found);
}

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

void checked_flush(void)
{
	for (struct ward *ward = wards; ward < wards + WARDS; ward++) {
		if (!settings.check || !ward_try_lock(ward))
			continue;
		while (ward->quarantine.oldest)
			ward_evict(ward);
		ward_unlock(ward);
	}
}

/* A mapping goes at once, which catches a late write better. */
static void retire(const struct guarded *block)
{
	struct ward *ward = NULL;

	if (map_kind((uintptr_t)block->carrier) != KIND_MAPPING) {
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

static void *own_carrier(struct own_pool *own, const struct request *request)
{
	void *carrier;

	own_take_in_all(own);
	carrier = own_alloc_any(own, request->size, request->align);
	return carrier && request->zeroed ? memset(carrier, 0, request->size) :
					    carrier;
}

/* From @own, or from the shared heap if that is NULL. */
static void *carrier_try(struct own_pool *own, const struct request *request)
{
	return own ? own_carrier(own, request) : block_alloc(request);
}

/* The quarantine gives way before a request fails, or becomes a breach. */
static void *carrier_alloc(const struct request *request)
{
	struct owner *owner = thread_owner();
	struct own_pool *own = owner ? owner_pool(owner) : NULL;
	void *carrier = carrier_try(own, request);

	if (!carrier) {
		checked_flush();
		carrier = carrier_try(own, request);
	}
	if (carrier || !own)
		return carrier;
	breach_note(TLSF_BREACH_THREAD_RESERVE);
	if (owner->stats)
		owner->stats->unmeasured += request->size + request->align;
	return block_alloc(request);
}

/* The block can grow to @room bytes without moving. */
static void *alloc_with_room(const struct request *request, size_t room)
{
	struct request outer = { .size = guard_request(room, request->align),
				 .align = request->align,
				 .zeroed = request->zeroed };
	struct ward *ward = ward_enter();
	void *carrier;

	if (ward)
		ward_unlock(ward);
	if (outer.size >= REQUEST_LIMIT - outer.align)
		return NULL;
	carrier = carrier_alloc(&outer);
	if (!carrier)
		return NULL;
	return tlsf_guard_wrap(carrier, request->size, request->align, OWNER);
}

void *checked_alloc(const struct request *request)
{
	return alloc_with_room(request, request->size);
}

/* Judging pointers */

/* What became of the large carrier whose block would be at @ptr. */
static struct found large_carrier_of(uintptr_t ptr)
{
	struct found found = { .where = FOUND_NOTHING };

	for (size_t offset = GUARD_FRONT; offset && offset < ptr; offset *= 2) {
		if (map_kind(ptr - offset) >= KIND_RUN &&
		    large_start(ptr - offset) == ptr - offset &&
		    large_size(ptr - offset) > offset)
			found = block_look_up((void *)(ptr - offset));
		if (found.where == FOUND_LARGE || ptr % (2 * offset))
			break;
	}
	return found;
}

/* @ptr has no record. Returns only if it is a live block that never had one. */
static struct guarded admit_unguarded(void *ptr, enum tlsf_misuse freed)
{
	struct found found = block_look_up(ptr);
	struct found carrier = block_look_up(block_at(ptr, -GUARD_FRONT));
	struct guarded rider;

	if (carrier.where == FOUND_IN_AREA || carrier.where == FOUND_IN_OWN)
		report((struct fault){ TLSF_BAD_HEADER, ptr, 0 });
	if (found.where <= FOUND_FREED)
		audit();
	found = block_find(ptr, freed);
	rider = tlsf_guard_read_carrier(ptr, found.usable);
	if (rider.state != GUARD_NONE && rider.carrier == ptr)
		stop((struct fault){ TLSF_BAD_POINTER, ptr, 0 });
	return (struct guarded){ .ptr = ptr, .size = found.usable };
}

static bool is_in_a_pool(uintptr_t address)
{
	return map_kind(address) == KIND_AREA || map_kind(address) == KIND_OWN;
}

/* Stops the program unless @ptr is a live block. Unguarded ones are NONE. */
static struct guarded admit(void *ptr, enum tlsf_misuse freed)
{
	uintptr_t address = (uintptr_t)ptr;
	struct guarded block = { .ptr = ptr };
	struct found large = { .where = FOUND_NOTHING };

	if (address % BLOCK_ALIGN)
		stop((struct fault){ TLSF_BAD_POINTER, ptr, 0 });
	if (is_in_a_pool(address - GUARD_FRONT) && is_in_a_pool(address - 1))
		block = tlsf_guard_read(ptr);
	else if (block_look_up(ptr).where != FOUND_LARGE)
		large = large_carrier_of(address);
	if (large.where == FOUND_FREED)
		stop((struct fault){ freed, ptr, 0 });
	if (large.where == FOUND_LARGE)
		block = tlsf_guard_read(ptr);
	else if (block.state == GUARD_NONE)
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
	return block_find(block->carrier, TLSF_REALLOC_AFTER_FREE).usable -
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
	moved = alloc_with_room(&request, roomy);
	if (!moved && roomy > size)
		moved = alloc_with_room(&request, size);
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
