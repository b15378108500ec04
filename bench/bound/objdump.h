/* SPDX-License-Identifier: MIT */
/* Disassembles the parts of a file that are asked for, by running objdump. */
#ifndef BOUND_OBJDUMP_H
#define BOUND_OBJDUMP_H

#include "image.h"
#include "listing.h"

struct disassembly {
	const struct image *image;
	bool with_sources; /* This is slow if there is much debugging data. */
	struct part *parts;
};

/*
 * Returns NULL unless an instruction of some function starts at @address. Ends
 * the program if objdump cannot be run, or fails.
 */
const struct instruction *disassembly_find(struct disassembly *disassembly,
					   uint64_t address);

#endif
