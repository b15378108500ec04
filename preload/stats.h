/* SPDX-License-Identifier: MIT */
/* TLSF_STATS: one line per process, with the reserve that it would need. */
#ifndef PRELOAD_STATS_H
#define PRELOAD_STATS_H

#include "settings.h"

void stats_start(void);

/* Brings the process's line in the file, if there is one, up to date. */
void stats_write(void);

/* Memory for blocks was mapped. */
void stats_note_growth(void);

void stats_sample(size_t pending);
void stats_sample_block(size_t size, bool resized);

/* Use is rising, with @pending bytes about to be allocated. */
static inline void stats_note_use(size_t pending)
{
	if (unlikely(settings.stats))
		stats_sample(pending);
}

/* A large block was allocated, or grown by realloc. */
static inline void stats_note_block(size_t size, bool resized)
{
	if (unlikely(settings.stats))
		stats_sample_block(size, resized);
}

void stats_say_outgrown(void);

#endif
