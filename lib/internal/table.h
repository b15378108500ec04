/* SPDX-License-Identifier: MIT */
/*
 * The table of list heads. It is sized to the pool, so it has to move when a
 * larger area arrives (I7), and when an area is joined or removed where it is.
 */
#ifndef TLSF_TABLE_H
#define TLSF_TABLE_H

#include "area.h"

static inline size_t table_classes_for(size_t span)
{
	return class_of(span) + 1;
}

static inline size_t table_bytes(size_t classes)
{
	return (classes - CLASS_FIRST) * WORD;
}

static inline size_t table_block_size(size_t classes)
{
	return block_size_for(table_bytes(classes));
}

static inline struct block *table_block(const struct pool *pool)
{
	return block_at(pool->heads, CLASS_FIRST * WORD);
}

/* Copies the heads to @table, which may overlap them, and uses it from now. */
void tlsf_table_copy(struct pool *pool, void *table, size_t classes);

/*
 * Moves the table to one end of the free block @home, which has room for it
 * once any neighbouring @old is counted. @old is the block that the table
 * leaves, or NULL if it is not in the pool.
 */
void tlsf_table_move(struct pool *pool, struct block *old, struct block *home,
		     bool to_end, size_t classes);

#endif
