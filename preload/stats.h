/* SPDX-License-Identifier: MIT */
/* TLSF_STATS: one line per process, with the reserve that it would need. */
#ifndef PRELOAD_STATS_H
#define PRELOAD_STATS_H

/* From the constructor, and again whenever a reserve takes effect. */
void stats_start(void);

/* Rewrites the process's line in the file, if there is one and it is stale. */
void stats_update(void);

#endif
