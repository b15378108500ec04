/* SPDX-License-Identifier: MIT */
/* Pinned pages: those of the reserve, which are never given back. */
#ifndef PRELOAD_PIN_H
#define PRELOAD_PIN_H

#include "../os/settings.h"

extern HIDDEN size_t pinned_bytes;

/* A fixed heap says no at once, and its free pages stay in view meanwhile. */
static inline bool is_fixed_heap(void)
{
	return peek(settings.limit) &&
	       peek(pinned_bytes) + SYSTEM_PAGE_MAX > peek(settings.limit);
}

/* Maps pages until they are @size bytes, and pins them all. */
bool pages_pin(size_t size);

/* Faults in the mapped pages that are free, without the kernel's help. */
void pages_touch_free(void);

#endif
