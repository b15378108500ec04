/* SPDX-License-Identifier: MIT */
/*
 * A heap's TLSF pool, and the spans of grains that it is made of. Spans of one
 * heap that touch are joined, and whole free grains are cut out again and given
 * back. Blocks sit a tag below alignment, so that what follows the tag is
 * aligned. The caller holds the heap.
 *
 *   | header | tag | block ... | header | tag | block ... | end marker | . |
 *   ^ a grain starts                                        a grain ends ^
 */
#ifndef PRELOAD_SPAN_H
#define PRELOAD_SPAN_H

#include "heap.h"
#include "region.h"

/* From the start of a span to its first block. */
#define SPAN_EDGE (BLOCK_ALIGN - TAG_SIZE)

static inline struct block *span_first_block(uintptr_t start)
{
	return (struct block *)(start + SPAN_EDGE);
}

/*
 * Room for @size bytes after a tag, or NULL. If @zeros is not NULL, it gets the
 * addresses that are known to hold zeros.
 */
struct object *span_alloc(struct heap *heap, size_t size, size_t align,
			  struct range *zeros);
void span_free(struct heap *heap, struct block *block);

/* Resizes without moving, taking the grains that follow if need be. */
bool span_resize(struct heap *heap, struct block *block, size_t size);

/* Adds enough grains for span_alloc() to succeed. @take is from region.h. */
bool span_grow(struct heap *heap, size_t size, size_t align,
	       struct span (*take)(size_t least, size_t most));

/*
 * Takes a run of grains that may make @size bytes together with the fringes
 * left in this heap when it was cut out. False if there are no more.
 */
bool span_rejoin(struct heap *heap, size_t size);

/* Gives back every whole free grain. */
void span_give_all(struct heap *heap);

/* Drops the pages inside the free blocks. Returns whether there were any. */
bool span_purge_holes(struct heap *heap);

/* Extends the pool's table to blocks of @size. */
void span_cover(struct heap *heap, size_t size);

#endif
