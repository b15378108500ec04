/* SPDX-License-Identifier: MIT */
/*
 * Blocks of two threads that lie side by side would share a cache line. So a
 * thread passes over a few slabs or areas that another has last allocated from.
 */
#ifndef PRELOAD_USER_H
#define PRELOAD_USER_H

#include "../pages/map.h"

#define PASSES_MOST 3

/* Its address stands for the thread. */
extern HIDDEN THREAD_LOCAL char this_user;

static inline void page_set_user(struct page *record)
{
	poke(record->user, &this_user);
}

static inline bool page_is_anothers(const struct page *record)
{
	return unlikely(peek(record->user) != &this_user);
}

#endif
