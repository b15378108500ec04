/* SPDX-License-Identifier: MIT */
/*
 * Transparent huge pages, for fresh memory that is about to be used in full.
 * Advice stays only on a large block, and only while it lives. So the kernel
 * never makes a huge page among sparse blocks, or where pages were purged.
 */
#ifndef PRELOAD_HUGE_H
#define PRELOAD_HUGE_H

#include <string.h>

#include "../os/base.h"

#define ZEROS_STEP (4 * KIB)

/* Reading a page that was never written does not make it resident. */
static inline bool is_zeros(const char *start)
{
	return !*start && !memcmp(start, start + 1, ZEROS_STEP - 1);
}

/* Blocks up to this size leave no system page untouched to speak of. */
#define DENSE_BLOCK_MAX (3 * ZEROS_STEP)

/*
 * Each of these five returns whether it has left advice on the range, to be
 * withdrawn before that is resized or, if a run, freed.
 */

/* @run is just taken and untouched, for @block and perhaps more like it. */
bool huge_prepare(struct range run, struct range block, bool zeroed);

/* The same for a @run that is sure to be used in full. */
static inline bool huge_prepare_dense(struct range run)
{
	return huge_prepare(run, range_at(run.start, DENSE_BLOCK_MAX), false);
}

/* @block is about to be copied to fill @run, the start of a new one. */
bool huge_prepare_copy(struct range run, const char *block);

bool huge_prepare_mapping(struct range mapping, bool zeroed);

/* @mapping has just grown from @old_size. */
bool huge_prepare_growth(struct range mapping, size_t old_size);

void huge_withdraw(struct range run);

/* A larger block is being freed. Its contents show how such blocks are used. */
void huge_note_freed(struct range block);

/* @range is about to be given back or moved, and must not be looked at. */
void huge_note_gone(struct range range);

/* Forgets how blocks have been used. */
void huge_forget(void);

#endif
