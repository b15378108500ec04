/* SPDX-License-Identifier: MIT */
/*
 * The words by which misuse is noticed. All depend on a secret and on their own
 * address, so neither a program's data nor a copy of one passes for it.
 *
 *   slab object          | link | seal | ...       (while free or cached)
 *   area block    | header | tag | link | seal | ...
 *                                ^ what malloc returns
 *
 * A link with its seal marks a block as cached, or as free in its slab. The tag
 * says that an area has handed the block out.
 */
#ifndef PRELOAD_MARKS_H
#define PRELOAD_MARKS_H

#include "../os/base.h"

/*
 * Odd, and with its top bit set, so that no pointer or small number is a key.
 */
extern HIDDEN uint64_t secret;

/* 64 bits on every target, or data would look free once in 2^32 frees. */
struct __attribute__((may_alias)) object {
	uint64_t link;
	uint64_t seal;
};

/* A product, so that no change to a few bytes turns one key into another. */
static inline uint64_t object_key(const struct object *object)
{
	return (uintptr_t)object * secret;
}

static inline void object_link(struct object *object, struct object *next)
{
	uint64_t link = (uintptr_t)next ^ secret;
	uint64_t seal = link ^ object_key(object);

	object->link = link;
	object->seal = seal;
}

/* One test finds a double free, and a change to a free object's words. */
static inline bool object_is_marked(const struct object *object)
{
	return (object->link ^ object->seal) == object_key(object);
}

static inline struct object *object_next(const struct object *object)
{
	if (unlikely(!object_is_marked(object)))
		tlsf_report_misuse(TLSF_BAD_LINK, object, 0);
	return (struct object *)(uintptr_t)(object->link ^ secret);
}

static inline void *object_unmark(struct object *object)
{
	object->seal = 0;
	return object;
}

/* Linked objects. */
struct batch {
	struct object *first;
	size_t count;
};

/* A tag holds the block's bin, and the pages back to the start of its area. */
#define TAG_SIZE sizeof(uint64_t)
#define TAG_BIN_BITS 8
#define TAG_LIMIT ((uint64_t)1 << 14)

static inline struct block *block_of(const void *ptr)
{
	return block_at(ptr, -TAG_SIZE);
}

static inline struct object *block_object(const struct block *block)
{
	return (struct object *)block_at(block, TAG_SIZE);
}

static inline size_t block_user_size(const struct block *block)
{
	return block_size(block) - BLOCK_HEADER - TAG_SIZE;
}

static inline uint64_t *tag_word(const void *ptr)
{
	return (uint64_t *)block_of(ptr);
}

/* The address goes high, so that a tag moved by a few bytes is no tag. */
static inline uint64_t tag_key(const void *ptr)
{
	return ((uint64_t)(uintptr_t)ptr << 14) ^ secret;
}

static inline void tag_set(void *ptr, size_t pages_back, size_t bin)
{
	*tag_word(ptr) = tag_key(ptr) ^ (pages_back << TAG_BIN_BITS | bin);
}

/* Below TAG_LIMIT if @ptr is a live or cached block. */
static inline uint64_t tag_get(const void *ptr)
{
	return *tag_word(ptr) ^ tag_key(ptr);
}

static inline size_t tag_bin(uint64_t tag)
{
	return (size_t)tag % bit(TAG_BIN_BITS);
}

static inline size_t tag_pages_back(uint64_t tag)
{
	return (size_t)tag >> TAG_BIN_BITS;
}

/*
 * Shows a second free. The pool's links will cover the tag, but not the seal.
 */
static inline void object_bury(struct object *object)
{
	*tag_word(object) = 0;
	object->seal = ~tag_key(object);
}

static inline bool object_is_buried(const struct object *object)
{
	return object->seal == ~tag_key(object);
}

#endif
