/* SPDX-License-Identifier: MIT */
/*
 * The system calls, which all keep errno (P6). With no settings they are only
 * the forms that sandboxes allow.
 */
#ifndef PRELOAD_SYSTEM_H
#define PRELOAD_SYSTEM_H

#include "base.h"
#include "size.h"

struct system_usage {
	size_t mapped; /* For blocks: what TLSF_LIMIT limits. */
	size_t peak_mapped;
	size_t growths;
};

extern HIDDEN struct system_usage system_usage;

size_t system_page_size(void);

/* Whether the machine has so much, so that locking it could ever succeed. */
bool system_has_memory(size_t size);

/* The whole system pages within @range. May be empty. */
struct range system_pages_within(struct range range);

enum map_result {
	MAP_DONE,
	MAP_REFUSED,
	MAP_OCCUPIED /* Something else is mapped there. */
};

/* Zeroed memory outside TLSF_LIMIT: for our records and threads' own pools. */
void *system_map(size_t size);
enum map_result system_map_at(struct range range);
bool system_unmap(void *memory, size_t size);

/* The same, for huge pages: at an aligned @place, or anywhere if that is 0. */
void *system_map_huge(uintptr_t place, size_t size);

/* Where the system would map @size bytes for blocks, given @hint. 0 if not. */
uintptr_t system_probe(uintptr_t hint, size_t size);

/* Memory for blocks. */
enum map_result system_map_blocks_at(struct range range);
void *system_map_blocks(size_t size, size_t align);
void *system_remap_blocks(void *memory, size_t old_size, size_t size);
bool system_unmap_blocks(struct range range);

/*
 * Drops system pages that are the caller's to overwrite. Returns whether they
 * read as zeros from now on.
 */
bool system_purge(struct range range);

/* Drops them even if they are locked, where the kernel can: from Linux 5.18. */
void system_purge_locked(struct range range);

/* The same on any kernel, and they no longer count against ulimit -l. */
void system_unlock_and_purge(struct range range);

/* Asks the kernel, and says no if that cannot tell: before Linux 5.14. */
bool system_is_readable(struct range range);

#define HUGE_PAGE (2 * MIB)

/* Whether a forked child gets the contents of @range, or zeros. */
void system_advise_fork(struct range range, bool inherited);

void system_advise_huge(struct range range, bool wanted);

/* These two are for system pages of 4 KiB, and a page that is the caller's. */

/* Whether mlockall() is in force. @fresh has not been written. */
bool system_is_locked(uintptr_t fresh);

/* Faults in a HUGE_PAGE, whole or in small pages. The microseconds, or -1. */
long system_fault_in(uintptr_t start, bool huge);

/* Makes pages present and writable by writing to them: not for blocks (P5). */
void system_touch(struct range range);

/* The same through the kernel, if it can. Passes over protected pages. */
bool system_populate(struct range range);

/* Locks the pages, or else populates them and returns the errno value. */
int system_lock(struct range range);

/* Of the calling thread. Empty if the kernel refuses to tell. */
void system_thread_name(char name[THREAD_NAME_SIZE]);

void system_nap(long microseconds);

#endif
