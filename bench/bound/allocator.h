/* SPDX-License-Identifier: MIT */
/* Finds the allocator in a file, and the paths of a thread with its own pool.
 */
#ifndef BOUND_ALLOCATOR_H
#define BOUND_ALLOCATOR_H

#include "path.h"

/* Ends the program, with the cause, unless @file holds the allocator. */
void allocator_open(const char *file, bool with_sources);

/* Returns false if the linker has dropped @call, since nothing uses it. */
bool allocator_path(const char *call, struct path *path);

#endif
