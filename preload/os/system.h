/* SPDX-License-Identifier: MIT */
/*
 * The system calls, which all keep errno (P6). With no settings they are only
 * the forms that sandboxes allow.
 */
#ifndef PRELOAD_SYSTEM_H
#define PRELOAD_SYSTEM_H

#include "base.h"

struct system_usage {
	size_t mapped; /* For blocks: what TLSF_LIMIT limits. */
	size_t peak_mapped;
	size_t growths;
};

extern HIDDEN struct system_usage system_usage;

size_t system_page_size(void);

/* The whole system pages within @range. May be empty. */
struct range system_pages_within(struct range range);

/* Zeroed memory for our own records, or NULL. */
void *system_map(size_t size);
bool system_unmap(void *memory, size_t size);

/* Where the system would map @size bytes for blocks, given @hint. 0 if not. */
uintptr_t system_probe(uintptr_t hint, size_t size);

enum map_result {
	MAP_DONE,
	MAP_REFUSED,
	MAP_OCCUPIED /* Something else is mapped there. */
};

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

bool system_unprotect(struct range range);

#define HUGE_PAGE (2 * MIB)

/* Whether a forked child gets the contents of @range, or zeros. */
void system_advise_fork(struct range range, bool inherited);

void system_advise_huge(struct range range, bool wanted);

/* Faults in one, by a word that is the caller's. Returns the nanoseconds. */
uint64_t system_fault_huge_page(uintptr_t start);

/* Makes pages present and writable by writing to them: not for blocks (P5). */
void system_touch(struct range range);

/* The same through the kernel, if it can. Passes over protected pages. */
bool system_populate(struct range range);

/* Locks the pages, or else populates them and returns the errno value. */
int system_lock(struct range range);

void system_nap(long microseconds);

#endif
