/* SPDX-License-Identifier: MIT */
/*
 * Transparent huge pages, for fresh memory that is about to be used in full.
 * One huge page is faulted in at a time, and the advice is then withdrawn. So
 * the kernel never makes one where a block is sparse or pages were purged.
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
 * The caller has just taken @run for blocks of @size, and not yet touched it.
 */
void huge_prepare(struct range run, size_t size, bool zeroed);

/*
 * Likewise for a block that has a mapping of its own. True if it gave advice.
 */
bool huge_prepare_mapping(struct range mapping, bool zeroed);

/* The same for a mapping that has just grown from @old_size. */
bool huge_prepare_growth(struct range mapping, size_t old_size);

/* @block is about to be copied to fill @run, the start of a new one. */
void huge_prepare_copy(struct range run, const char *block);

/* Forgets how blocks have been used. */
void huge_forget(void);

/* A larger block is being freed. Its contents show how such blocks are used. */
void huge_note_freed(const char *block, size_t size);

#endif
