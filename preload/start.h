/* SPDX-License-Identifier: MIT */
/* Starting up, at the first call of any kind. */
#ifndef PRELOAD_START_H
#define PRELOAD_START_H

#include "blocks/marks.h"

COLD void start_allocator(void);

/* No second thread exists yet, since pthread_create() itself allocates. */
static inline void start_if_needed(void)
{
	if (unlikely(!secret))
		start_allocator();
}

#endif
