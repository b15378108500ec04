/* SPDX-License-Identifier: MIT */
/*
 * The block format. Only this header knows the bits.
 *
 * Blocks tile an area. A block is named by the address of its payload, and its
 * header is the word before that: the distance to the next block, and flags.
 *
 *                      v struct block *
 *   used  | size+flags | payload ......................... |
 *   owned | size+flags | payload ................. | owner |
 *   free  | size       | next | pprev | .......... | size  |
 *   end   | 0+flags    |
 *
 * I1  Two free blocks never touch, so a free merges at most twice.
 * I2  PREV_FREE is set exactly when the block before is free, and then the
 *     word before the header is that block's size.
 * I3  A freed block's header loses USED even when a merge swallows it, and
 *     nothing else that a free block holds has that bit. So a second free is
 *     seen until the memory is used again.
 */
#ifndef TLSF_BLOCK_H
#define TLSF_BLOCK_H

#include "compiler.h"

#ifndef TLSF_ALIGN
#define TLSF_ALIGN _Alignof(max_align_t)
#endif

#define BLOCK_ALIGN ((TLSF_ALIGN) > WORD ? (size_t)(TLSF_ALIGN) : WORD)
#define BLOCK_HEADER WORD
#define BLOCK_MIN (4 * WORD > BLOCK_ALIGN ? 4 * WORD : BLOCK_ALIGN)

/* Sizes stay below this power of two: 128 TiB, or 2 GiB. */
#define BLOCK_SIZE_BITS (WORD_BITS == 64 ? 47 : 31)
#define BLOCK_LIMIT ((size_t)1 << BLOCK_SIZE_BITS)

/* The largest request that can be rounded to a block without overflow. */
#define REQUEST_MAX (BLOCK_LIMIT - BLOCK_ALIGN - BLOCK_HEADER)

#define BLOCK_USED ((size_t)1)
#define BLOCK_PREV_FREE ((size_t)2)
#define BLOCK_OWNED (BLOCK_ALIGN > 4 ? (size_t)4 : BLOCK_LIMIT)
#define BLOCK_FLAGS (BLOCK_USED | BLOCK_PREV_FREE | BLOCK_OWNED)

_Static_assert(BLOCK_ALIGN <= 128 && !(BLOCK_ALIGN & (BLOCK_ALIGN - 1)),
	       "TLSF_ALIGN is a power of two, up to 128");

/* The members exist only while the block is in a free list. */
struct block {
	struct block *next;
	struct block **pprev; /* The link that points here. */
};

static inline struct block *block_at(const void *base, size_t offset)
{
	return (struct block *)((uintptr_t)base + offset);
}

static inline size_t block_distance(const void *low, const void *high)
{
	return (uintptr_t)high - (uintptr_t)low;
}

static inline size_t *block_header(const struct block *block)
{
	return (size_t *)block - 1;
}

/* The last word of the block before @block. */
static inline size_t *block_prev_footer(const struct block *block)
{
	return block_header(block) - 1;
}

/* A neighbour may rewrite PREV_FREE while a used block's owner reads this. */
static inline size_t block_word(const struct block *block)
{
	return __atomic_load_n(block_header(block), __ATOMIC_RELAXED);
}

static inline void block_set_word(struct block *block, size_t word)
{
	__atomic_store_n(block_header(block), word, __ATOMIC_RELAXED);
}

static inline size_t word_size(size_t word)
{
	return word & ~BLOCK_FLAGS;
}

static inline size_t block_size(const struct block *block)
{
	return word_size(block_word(block));
}

/* By I1 the header of a free block has no flags. */
static inline size_t block_free_size(const struct block *block)
{
	return *block_header(block);
}

static inline bool block_is_used(const struct block *block)
{
	return block_word(block) & BLOCK_USED;
}

static inline bool block_is_owned(const struct block *block)
{
	return block_word(block) & BLOCK_OWNED;
}

static inline bool block_prev_is_free(const struct block *block)
{
	return block_word(block) & BLOCK_PREV_FREE;
}

/* An area's end marker counts as used, and is its own next. */
static inline struct block *block_next(const struct block *block)
{
	return block_at(block, block_size(block));
}

/* Only if block_prev_is_free(). */
static inline struct block *block_prev(const struct block *block)
{
	return block_at(block, -*block_prev_footer(block));
}

/* Where the free block will start that @block becomes part of when freed. */
static inline struct block *block_merged(struct block *block)
{
	return block_prev_is_free(block) ? block_prev(block) : block;
}

/* Leaves the next block's PREV_FREE to the caller. */
static inline void block_mark_free(struct block *block, size_t size)
{
	*block_header(block) = size;
	*block_prev_footer(block_at(block, size)) = size;
}

static inline void block_mark_end(struct block *block, bool prev_free)
{
	block_set_word(block, BLOCK_USED | (prev_free ? BLOCK_PREV_FREE : 0));
}

static inline void block_set_prev_free(struct block *block)
{
	block_set_word(block, block_word(block) | BLOCK_PREV_FREE);
}

static inline void block_set_prev_used(struct block *block)
{
	block_set_word(block, block_word(block) & ~BLOCK_PREV_FREE);
}

/* Changes the size of a used block and keeps its flags. */
static inline void block_set_size(struct block *block, size_t size)
{
	block_set_word(block, size | (block_word(block) & BLOCK_FLAGS));
}

/* Gives the last word of a used block to the handle of its pool. */
static inline void block_set_owner(struct block *block, void *handle)
{
	*block_prev_footer(block_next(block)) = (uintptr_t)handle;
	block_set_word(block, block_word(block) | BLOCK_OWNED);
}

static inline void *block_owner(const struct block *block)
{
	return (void *)*block_prev_footer(block_next(block));
}

/* The bytes of a used block that are its user's. */
static inline size_t block_usable(const struct block *block)
{
	return block_size(block) - BLOCK_HEADER -
	       (block_is_owned(block) ? WORD : 0);
}

/* Below BLOCK_LIMIT if @request is at most REQUEST_MAX. */
static inline size_t block_size_for(size_t request)
{
	return max_size(round_up(request + BLOCK_HEADER, BLOCK_ALIGN),
			BLOCK_MIN);
}

#endif
