/* SPDX-License-Identifier: MIT */
/* The allocator's own code and data, which real-time use must fault in. */
#ifndef PRELOAD_IMAGE_H
#define PRELOAD_IMAGE_H

#include "base.h"

/* Whether the static library is linked into the program. */
bool image_is_static(void);

/* Visits ours only, never the program's. @constant may be NULL. */
void image_visit(void (*writable)(struct range range),
		 void (*constant)(struct range range));

#endif
