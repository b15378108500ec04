/* SPDX-License-Identifier: MIT */
/* What the environment, the program and mallopt() asked for. */
#ifndef PRELOAD_SETTINGS_H
#define PRELOAD_SETTINGS_H

#include "base.h"
#include "size.h"

struct settings {
	size_t reserve; /* The one in effect. */
	size_t limit;	/* 0 for none. */
	size_t reserve_wanted;
	size_t limit_wanted;
	const struct thread_sizes *thread_sizes; /* NULL if it is not set. */
	const char *stats_file;
	bool stats;
	bool plain;
	bool check;
	bool no_huge_pages;
	bool abort_at_breach;
	bool known; /* The members above have been read. */

	/* From mallopt(). A threshold is 0 until it is set. */
	bool never_map_blocks; /* M_MMAP_MAX is 0. */
	size_t trim_threshold; /* SIZE_MAX keeps all. */
	size_t mmap_threshold;
};

extern HIDDEN struct settings settings;

/* Other libraries' constructors allocate before they are. */
static inline bool settings_are_known(void)
{
	return __atomic_load_n(&settings.known, __ATOMIC_ACQUIRE);
}

static inline bool settings_keep_all(void)
{
	return peek(settings.trim_threshold) == SIZE_MAX;
}

/* Whether the program defines tlsf_settings. */
bool settings_are_built_in(void);

/*
 * Before they are read: whether they may ask for a reserve, or measure for one.
 */
bool settings_mention_reserve(void);

/* Stops the program if a setting is not in a form that it takes. */
void settings_read(void);

/* Visits each setting in the environment that secure execution has hidden. */
void settings_visit_ignored(void (*visit)(const char *name));

#endif
