/* SPDX-License-Identifier: MIT */
/*
 * The marks by which misuse is noticed. All depend on a secret and on their own
 * address, so neither a program's data nor a copy of a mark passes for one.
 *
 *   slab object         | link | seal | ...          (while free or cached)
 *   pool block   | header | tag | link | seal | ...
 *                               ^ what malloc returns
 */
#ifndef PRELOAD_OBJECT_H
#define PRELOAD_OBJECT_H

#include "base.h"

extern HIDDEN uint64_t secret;

/* 64 bits on every target, or data would look free once in 2^32 frees. */
struct object {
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

	object->seal = link ^ object_key(object);
	object->link = link;
}

/* One test finds a double free, and a change to a free object's words. */
static inline bool object_is_free(const struct object *object)
{
	return (object->link ^ object->seal) == object_key(object);
}

static inline struct object *object_next(const struct object *object)
{
	if (unlikely(!object_is_free(object)))
		tlsf_report_misuse(TLSF_BAD_LINK, object, 0);
	return (struct object *)(uintptr_t)(object->link ^ secret);
}

static inline void *object_hand_out(struct object *object)
{
	object->seal = 0;
	return object;
}

/* A pool block's tag names its heap and its bin, and proves that it is live. */
#define TAG_SIZE sizeof(uint64_t)
#define TAG_BIN_BITS 8
#define TAG_LIMIT ((uint64_t)1 << 18)

static inline struct block *block_of(const void *ptr)
{
	return block_at(ptr, -TAG_SIZE);
}

static inline struct object *block_object(const struct block *block)
{
	return (struct object *)block_at(block, TAG_SIZE);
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

static inline void tag_set(void *ptr, size_t heap_id, size_t bin)
{
	*tag_word(ptr) = tag_key(ptr) ^ (heap_id << TAG_BIN_BITS | bin);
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

static inline size_t tag_heap_id(uint64_t tag)
{
	return (size_t)tag >> TAG_BIN_BITS;
}

/* The pool's links cover the tag and the link, so the seal tells the story. */
static inline void object_bury(struct object *object)
{
	*tag_word(object) = 0;
	object->seal = ~tag_key(object);
}

static inline bool object_is_buried(const struct object *object)
{
	return object->seal == ~tag_key(object);
}

static inline size_t block_user_size(const struct block *block)
{
	return block_size(block) - BLOCK_HEADER - TAG_SIZE;
}

#endif
