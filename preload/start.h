/* SPDX-License-Identifier: MIT */
/* Starting up: at the first call, and again from the constructor. */
#ifndef PRELOAD_START_H
#define PRELOAD_START_H

#include "object.h"

COLD void start_allocator(void);

/* No second thread exists yet, since pthread_create() itself allocates. */
static inline void start_if_needed(void)
{
	if (unlikely(!secret))
		start_allocator();
}

/* Visits this library's own segments. @constant may be NULL. */
void start_visit_image(void (*writable)(struct range range),
		       void (*constant)(struct range range));

#endif
