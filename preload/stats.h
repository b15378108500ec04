/* SPDX-License-Identifier: MIT */
/* TLSF_STATS: one line per process, with the reserve that it would need. */
#ifndef PRELOAD_STATS_H
#define PRELOAD_STATS_H

#include "os/settings.h"

/* Before the reserve is made, and after. */
void stats_start(void);
void stats_begin(void);

void stats_look(void);

/* After a slow call, which may have made the heap grow. */
static inline void stats_note_call(void)
{
	if (unlikely(settings.stats || settings.reserve))
		stats_look();
}

#endif
