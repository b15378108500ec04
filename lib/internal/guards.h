/* SPDX-License-Identifier: MIT */
/*
 * Guards, poison and quarantine: checked mode, for pools and for the preload.
 * A guarded block rides in a carrier, a larger block of the heap underneath.
 *
 *   v carrier                                     v ptr
 *   | padding, if aligned | offset size link seal | the user's bytes | guard |
 *
 * A freed block is filled with poison and waits in a quarantine, so that its
 * memory is not used again at once. The carrier's first word is always offset.
 */
#ifndef TLSF_GUARDS_H
#define TLSF_GUARDS_H

#include "../core/block.h"
#include "../tlsf.h"

#define GUARD_FRONT BLOCK_MIN
#define GUARD_REAR (4 * WORD)

/* What a check found: kind is 0 if nothing, size is 0 if unknown. */
struct fault {
	enum tlsf_misuse kind;
	void *ptr;
	size_t size;
};

enum guard_state {
	GUARD_NONE, /* Not a guarded block, or its record was overwritten. */
	GUARD_LIVE,
	GUARD_FREED, /* Poisoned, and on its way to a quarantine. */
	GUARD_HELD,  /* In a quarantine. */
	GUARD_GONE   /* Out of it: the carrier is the heap's again. */
};

/* A block's record. Only state and ptr are known if it is NONE or GONE. */
struct guarded {
	enum guard_state state;
	void *ptr;
	size_t size;
	void *carrier;
	void *link; /* LIVE: the owner. HELD: the next newer block. */
};

/* The lowest bit of an owner is its own to use. */
#define GUARD_OWNER_FLAG 1

static inline void *guard_owner(const struct guarded *block)
{
	return (void *)round_down((uintptr_t)block->link, 2);
}

/* Bytes that a carrier needs, or SIZE_MAX. @align is 0 or a power of two. */
static inline size_t guard_request(size_t size, size_t align)
{
	size_t extra = GUARD_FRONT + GUARD_REAR + max_size(align, BLOCK_ALIGN) -
		       BLOCK_ALIGN;

	return size <= SIZE_MAX - extra ? size + extra : SIZE_MAX;
}

/* Bytes of its carrier that @block would cover if it had @size. */
static inline size_t guard_extent(const struct guarded *block, size_t size)
{
	size_t extra = block_distance(block->carrier, block->ptr) + GUARD_REAR;

	return size <= SIZE_MAX - extra ? size + extra : SIZE_MAX;
}

/* Makes a live block in a carrier of guard_request() bytes, and returns it. */
void *tlsf_guard_wrap(void *carrier, size_t size, size_t align, void *owner);

/* Changes the size of a live block, whose carrier has the room. */
void tlsf_guard_resize(const struct guarded *block, size_t size);

/*
 * Reads the record before an aligned @ptr. Of a block that is not guarded it
 * reads only the header.
 */
struct guarded tlsf_guard_read(void *ptr);

/* The same for the block in a carrier of @room bytes, which may be damaged. */
struct guarded tlsf_guard_read_carrier(void *carrier, size_t room);

/* Tests the record, and the guard or the poison. Writes nothing. */
struct fault tlsf_guard_verify(const struct guarded *block);

/*
 * What is wrong with a block that its user hands back to @owner. @freed is the
 * kind of fault if it is free already.
 */
struct fault tlsf_guard_admit(const struct guarded *block, const void *owner,
			      enum tlsf_misuse freed);

/* Makes a live block FREED. Needs no lock. */
void tlsf_guard_retire(const struct guarded *block);

/* The link of a FREED block is spare, and can be the node of a queue. */
static inline struct block *guard_node(void *ptr)
{
	return block_at(ptr, -2 * WORD);
}

static inline void *guard_of_node(struct block *node)
{
	return block_at(node, 2 * WORD);
}

/*
 * Freed blocks, oldest first. The caller locks it. Whoever finds a damaged
 * record cannot follow its link, and so empties it and loses the blocks.
 */
struct quarantine {
	void *oldest;
	void *newest;
	size_t bytes;
};

#define QUARANTINE_MOST ((size_t)16 << 20)

/* Whether a block should leave. The newest stays, however large it is. */
static inline bool quarantine_exceeds(const struct quarantine *quarantine,
				      size_t bytes)
{
	return quarantine->bytes > bytes &&
	       quarantine->oldest != quarantine->newest;
}

/* Adds a FREED block. */
struct fault tlsf_quarantine_push(struct quarantine *quarantine,
				  const struct guarded *block);

/*
 * Verifies the oldest block, which must exist, and takes it out. Stores its
 * carrier in @carrier, or NULL if that is lost.
 */
struct fault tlsf_quarantine_pop(struct quarantine *quarantine, void **carrier);

/*
 * Verifies the start of the newest block, where most late writes land. Renews
 * the poison, so that one write is reported once.
 */
struct fault tlsf_quarantine_glance(struct quarantine *quarantine);

#endif
