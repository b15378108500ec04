// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/pool.h"
#include "internal/asan.h"
#include "internal/guards.h"

/* Neither is text, a small number or part of a valid pointer. */
#define GUARD_BYTE 0xfa
#define POISON_BYTE 0xde

#define GLANCE_BYTES 256

/* No block's header has these flags, so a seal cannot be taken for one. */
#define SEAL_MASK (BLOCK_USED | BLOCK_PREV_FREE)
#define SEAL_TAG BLOCK_PREV_FREE

struct record {
	size_t offset;
	size_t size;
	void *link;
	size_t seal;
};

_Static_assert(sizeof(struct record) <= GUARD_FRONT &&
		       offsetof(struct record, link) == 2 * WORD,
	       "the record fits, and guard_node() finds its link");

static struct record *record_of(void *ptr)
{
	return (struct record *)ptr - 1;
}

/* Covers only what nobody else writes: a queue's link, or a free list's. */
static size_t seal_for(const struct guarded *block, enum guard_state state)
{
	size_t seal = seal_mix(seal_mix(0, (uintptr_t)block->ptr), state);

	if (state != GUARD_GONE)
		seal = seal_mix(seal_mix(seal, (uintptr_t)block->carrier),
				block->size);
	if (state == GUARD_LIVE || state == GUARD_HELD)
		seal = seal_mix(seal, (uintptr_t)block->link);
	return (seal & ~SEAL_MASK) | SEAL_TAG;
}

static SEES_HIDDEN void record_seal(const struct guarded *block,
				    enum guard_state state)
{
	__atomic_store_n(&record_of(block->ptr)->seal, seal_for(block, state),
			 __ATOMIC_RELEASE);
	__atomic_thread_fence(__ATOMIC_RELEASE);
}

static SEES_HIDDEN void record_write(const struct guarded *block,
				     enum guard_state state)
{
	struct record *record = record_of(block->ptr);

	record->offset = block_distance(block->carrier, block->ptr);
	record->size = block->size;
	record->link = block->link;
	record_seal(block, state);
}

SEES_HIDDEN struct guarded tlsf_guard_read(void *ptr)
{
	struct record *record = record_of(ptr);
	size_t seal = __atomic_load_n(&record->seal, __ATOMIC_RELAXED);
	struct guarded block = { .ptr = ptr };

	if ((seal & SEAL_MASK) != SEAL_TAG)
		return block;
	block.carrier = block_at(ptr, -record->offset);
	block.size = record->size;
	block.link = __atomic_load_n(&record->link, __ATOMIC_RELAXED);

	/* A deferred free changes the seal and then the link, with no lock. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	seal = __atomic_load_n(&record->seal, __ATOMIC_RELAXED);
	for (block.state = GUARD_LIVE; block.state < GUARD_GONE;
	     block.state++) {
		if (seal == seal_for(&block, block.state))
			return block;
	}
	return (struct guarded){
		.state = seal == seal_for(&block, GUARD_GONE) ? GUARD_GONE :
								GUARD_NONE,
		.ptr = ptr,
	};
}

SEES_HIDDEN struct guarded tlsf_guard_read_carrier(void *carrier, size_t room)
{
	size_t offset = *(size_t *)carrier;

	if (offset < GUARD_FRONT || offset > room || offset % BLOCK_ALIGN)
		return (struct guarded){ .ptr = block_at(carrier,
							 GUARD_FRONT) };
	return tlsf_guard_read(block_at(carrier, offset));
}

static void fill(void *start, size_t size, int byte)
{
	asan_show(start, size);
	memset(start, byte, size);
	asan_hide(start, size);
}

/* Any type may have been stored where this reads. */
typedef size_t __attribute__((may_alias)) any_word_t;

static SEES_HIDDEN bool is_filled(const void *start, size_t size, int byte)
{
	const unsigned char *at = start;
	const unsigned char *end = at + size;
	size_t differs = 0;

	for (; at < end && (uintptr_t)at % WORD; at++)
		differs |= *at ^ (size_t)byte;
	for (; (size_t)(end - at) >= WORD; at += WORD)
		differs |= *(const any_word_t *)at ^ SIZE_MAX / 0xff * byte;
	for (; at < end; at++)
		differs |= *at ^ (size_t)byte;
	return !differs;
}

static void *rear_of(const struct guarded *block)
{
	return (char *)block->ptr + block->size;
}

static void block_arm(const struct guarded *block)
{
	asan_show(block->ptr, block->size);
	fill(rear_of(block), GUARD_REAR, GUARD_BYTE);
	record_write(block, GUARD_LIVE);
}

void *tlsf_guard_wrap(void *carrier, size_t size, size_t align, void *owner)
{
	struct guarded block = {
		.ptr = (void *)round_up((uintptr_t)carrier + GUARD_FRONT,
					max_size(align, BLOCK_ALIGN)),
		.size = size,
		.carrier = carrier,
		.link = owner,
	};

	*(size_t *)carrier = block_distance(carrier, block.ptr);
	block_arm(&block);
	asan_hide(carrier, block_distance(carrier, block.ptr));
	return block.ptr;
}

void tlsf_guard_resize(const struct guarded *block, size_t size)
{
	struct guarded resized = *block;

	resized.size = size;
	block_arm(&resized);
}

static struct fault fault_in(const struct guarded *block, enum tlsf_misuse kind)
{
	return (struct fault){ kind, block->ptr, block->size };
}

/* Looks at no more than @most bytes of poison. */
static struct fault block_verify(const struct guarded *block, size_t most)
{
	if (block->state == GUARD_NONE)
		return fault_in(block, TLSF_BAD_HEADER);
	if (block->state == GUARD_LIVE &&
	    !is_filled(rear_of(block), GUARD_REAR, GUARD_BYTE))
		return fault_in(block, TLSF_OVERRUN);
	if (block->state == GUARD_HELD &&
	    (!is_filled(block->ptr, min_size(block->size, most), POISON_BYTE) ||
	     !is_filled(rear_of(block), GUARD_REAR, GUARD_BYTE)))
		return fault_in(block, TLSF_WRITE_AFTER_FREE);
	return fault_in(block, 0);
}

struct fault tlsf_guard_verify(const struct guarded *block)
{
	return block_verify(block, SIZE_MAX);
}

struct fault tlsf_guard_admit(const struct guarded *block, const void *owner,
			      enum tlsf_misuse freed)
{
	if (block->state > GUARD_LIVE)
		return fault_in(block, freed);
	if (block->state == GUARD_LIVE && guard_owner(block) != owner)
		return (struct fault){ TLSF_BAD_POINTER, block->ptr, 0 };
	return tlsf_guard_verify(block);
}

void tlsf_guard_retire(const struct guarded *block)
{
	record_seal(block, GUARD_FREED);
	fill(block->ptr, block->size, POISON_BYTE);
	asan_hide(rear_of(block), GUARD_REAR);
}

static struct fault quarantine_abandon(struct quarantine *quarantine, void *ptr)
{
	*quarantine = (struct quarantine){ NULL, NULL, 0 };
	return (struct fault){ TLSF_BAD_HEADER, ptr, 0 };
}

struct fault tlsf_quarantine_push(struct quarantine *quarantine,
				  const struct guarded *block)
{
	struct guarded added = *block;
	struct fault fault = { 0, NULL, 0 };

	if (quarantine->newest) {
		struct guarded newest = tlsf_guard_read(quarantine->newest);

		newest.link = block->ptr;
		if (newest.state == GUARD_HELD)
			record_write(&newest, GUARD_HELD);
		else
			fault = quarantine_abandon(quarantine, newest.ptr);
	}
	added.link = NULL;
	record_write(&added, GUARD_HELD);
	if (!quarantine->oldest)
		quarantine->oldest = block->ptr;
	quarantine->newest = block->ptr;
	quarantine->bytes += guard_extent(block, block->size);
	return fault;
}

struct fault tlsf_quarantine_pop(struct quarantine *quarantine, void **carrier)
{
	struct guarded block = tlsf_guard_read(quarantine->oldest);
	struct fault fault = tlsf_guard_verify(&block);

	*carrier = NULL;
	if (block.state != GUARD_HELD)
		return quarantine_abandon(quarantine, block.ptr);
	quarantine->oldest = block.link;
	if (!block.link)
		quarantine->newest = NULL;
	quarantine->bytes -= guard_extent(&block, block.size);
	record_seal(&block, GUARD_GONE);
	asan_show(block.carrier, guard_extent(&block, block.size));
	*carrier = block.carrier;
	return fault;
}

struct fault tlsf_quarantine_glance(struct quarantine *quarantine)
{
	struct guarded block;
	struct fault fault;

	if (!quarantine->newest)
		return (struct fault){ 0, NULL, 0 };
	block = tlsf_guard_read(quarantine->newest);
	if (block.state != GUARD_HELD)
		return quarantine_abandon(quarantine, block.ptr);
	fault = block_verify(&block, GLANCE_BYTES);
	if (fault.kind) {
		fill(block.ptr, block.size, POISON_BYTE);
		fill(rear_of(&block), GUARD_REAR, GUARD_BYTE);
	}
	return fault;
}
