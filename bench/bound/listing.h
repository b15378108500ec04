/* SPDX-License-Identifier: MIT */
/* The instructions that objdump has printed for a linked program. */
#ifndef BOUND_LISTING_H
#define BOUND_LISTING_H

#include <stdio.h>

#include "instruction.h"

/* The exit status when the question could not be answered either way. */
#define EXIT_TROUBLE 2

struct listing {
	struct instruction *instructions; /* In address order. */
	size_t count;
};

/* Reads the output of `objdump -d --no-show-raw-insn`, with -l or without. */
struct listing listing_read(FILE *input);

/* Sets first and last anew, for a caller that has changed the functions. */
void listing_mark_ends(struct listing *listing);

/* NULL if no instruction starts at @address. */
const struct instruction *listing_find(const struct listing *listing,
				       uint64_t address);

#endif
