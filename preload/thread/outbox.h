/* SPDX-License-Identifier: MIT */
/*
 * An owner may not enter the shared heap, which has no bound. So it posts the
 * blocks that it frees to an outbox, and other threads collect them.
 *
 * Only the owner writes the list and its count, with plain stores. Collectors
 * remember the count that they saw last, and so know how many blocks at the
 * front are new. The front is kept in two places by turns, so that the one
 * which goes with a count stays whole while the next is written.
 */
#ifndef PRELOAD_OUTBOX_H
#define PRELOAD_OUTBOX_H

#include "thread.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): a line apart. */
struct outbox {
	size_t posted;
	void *newest[2];

	/* The collectors' side. Its lock is only ever tried (P1). */
	_Alignas(CACHE_LINE) bool busy;
	size_t seen;
	size_t left; /* Of those seen, from next on. */
	void *next;
	struct outbox *older; /* In the list of all, which only grows. */
};

/* A hint that saves each slow call a look into every outbox. */
extern HIDDEN bool outboxes_have_blocks;

/*
 * The link of a large block goes in its record. Its first page may never have
 * been touched, or may be protected, and the owner must not fault.
 */
static inline void outbox_post(struct outbox *outbox, void *ptr, bool is_large)
{
	size_t posted = outbox->posted;
	void *older = outbox->newest[posted % 2];

	if (is_large) {
		struct page *record = map_page((uintptr_t)ptr);

		poke(record->next_posted, older);
		record->posted = true;
	} else {
		object_link(ptr, older);
	}
	__atomic_store_n(&outbox->newest[++posted % 2], ptr, __ATOMIC_RELEASE);
	__atomic_store_n(&outbox->posted, posted, __ATOMIC_RELEASE);
	__atomic_store_n(&outboxes_have_blocks, true, __ATOMIC_RELEASE);
}

/* @outbox is zeros, and is never unmapped. One thread at a time calls this. */
void outbox_open(struct outbox *outbox);

void outboxes_collect_some(void);

/* For the start of each slow call, so that it comes before any new pages. */
static inline void outboxes_help(void)
{
	if (unlikely(peek(outboxes_have_blocks) | this_thread.is_collecting))
		outboxes_collect_some();
}

/* Takes time with what was posted, and passes over a busy outbox. */
void outboxes_collect_all(void);

/* In a forked child, which may have lost a collector. */
void outboxes_recover(void);

#endif
