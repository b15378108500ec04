/* SPDX-License-Identifier: MIT */
/*
 * Any layer notes here that the call under way has broken the promise of a
 * reserve. The top layer reports it when the call is done, and holds nothing.
 */
#ifndef PRELOAD_BREACH_H
#define PRELOAD_BREACH_H

#include "settings.h"
#include "tlsf/malloc.h"

extern HIDDEN THREAD_LOCAL uint8_t breach_noted;

/* Of several kinds, the last of enum tlsf_breach is the one that explains. */
static inline void breach_note(enum tlsf_breach kind)
{
	if ((peek(settings.reserve) || kind == TLSF_BREACH_THREAD_RESERVE) &&
	    kind > breach_noted)
		breach_noted = (uint8_t)kind;
}

/* Returns what was noted, or 0, and forgets it. */
static inline enum tlsf_breach breach_take(void)
{
	enum tlsf_breach kind = breach_noted;

	breach_noted = 0;
	return kind;
}

#endif
