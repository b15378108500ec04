/* SPDX-License-Identifier: MIT */
/* Recognises the calls that go through the PLT or the GOT. */
#ifndef BOUND_LINKAGE_H
#define BOUND_LINKAGE_H

#include "image.h"
#include "instruction.h"

/*
 * Returns the name of the function that the jump or call @from reaches in that
 * way, from malloc(). Returns NULL for any other jump or call.
 */
char *linkage_target(const struct image *image, const struct instruction *from);

#endif
