/* SPDX-License-Identifier: MIT */
/* What follows each call that the cache could not serve. */
#ifndef PRELOAD_MONITOR_H
#define PRELOAD_MONITOR_H

#include "os/breach.h"

extern HIDDEN tlsf_breach_hook *breach_hook;

void monitor_look(const void *block, size_t size);

/* The call returned @block, of @size bytes. Both are 0 after a free. */
static inline void monitor_call(const void *block, size_t size)
{
	if (unlikely(peek(settings.reserve) | settings.stats))
		monitor_look(block, size);
}

#endif
