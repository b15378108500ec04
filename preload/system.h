/* SPDX-License-Identifier: MIT */
/*
 * The system calls, which all keep errno (P4). With no settings they are only
 * the forms that sandboxes allow.
 */
#ifndef PRELOAD_SYSTEM_H
#define PRELOAD_SYSTEM_H

#include "base.h"

size_t system_page_size(void);

/* Zeroed memory for our own records, or NULL. */
void *system_map(size_t size);
bool system_unmap(void *memory, size_t size);

/* Memory for blocks, which counts towards TLSF_LIMIT. */
void *system_map_blocks(size_t size, size_t align);
void *system_remap_blocks(void *memory, size_t old_size, size_t size);
bool system_unmap_blocks(void *memory, size_t size);
size_t system_mapped(void);

/* Whether the pages were dropped, and so read as zeros from now on. */
bool system_purge(struct range range);

/* Whether mlockall() makes every new mapping resident, used or not. */
bool system_locks_new_mappings(void);

/* Makes the pages present and writable. Safe on memory that is in use. */
void system_prefault(struct range range);

/* Sleeps, which unlike yielding lets a thread of lower priority run. */
void system_sleep(long nanoseconds);

#endif
