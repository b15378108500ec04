/* SPDX-License-Identifier: MIT */
/*
 * The ledger: which blocks and pools exist, as Memcheck has been told. It lives
 * outside the pools, since a caller may drop one without a word, and Memcheck
 * gives up on finding that two of its blocks overlap.
 *
 * All of it is used muted, and under debug_lock().
 */
#ifndef TLSF_LINUX_LEDGER_H
#define TLSF_LINUX_LEDGER_H

#include "../../core/pool.h"
#include "../ring.h"
#include "spans.h"

enum entry_state {
	ENTRY_BOOKED,	/* Memcheck knows the block. */
	ENTRY_UNBOOKED, /* In use, but it holds other blocks, or is no leak. */
	ENTRY_HELD	/* Freed, and its reuse is being put off. */
};

/* A block, with the size that was asked for; if held, its whole size. */
struct entry {
	struct span span;
	struct account *account;
	struct ring peers;
	enum entry_state state;
};

/* The entry after @node, which may be @list itself. NULL at the end. */
static inline struct entry *entry_after(const struct ring *list,
					const struct ring *node)
{
	return ring_after(list, node, offsetof(struct entry, peers));
}

static inline struct entry *entry_first(const struct ring *list)
{
	return entry_after(list, list);
}

/* A pool. Its span is the control block. */
struct account {
	struct span span;
	struct ring live;
	struct ring held; /* Oldest first. */
	size_t held_bytes;
	bool dormant; /* Destroyed, and not allocated from since. */
};

static inline struct pool *account_pool(const struct account *account)
{
	return (struct pool *)span_start(&account->span);
}

/* The account of @pool, opened if there is none. */
struct account *tlsf_ledger_account(const struct pool *pool);

/* Drops an account and its blocks, leaving their memory shown. */
void tlsf_ledger_close(struct account *account);

/* The live or held block at @ptr, or NULL. */
struct entry *tlsf_ledger_find(const void *ptr);

void tlsf_ledger_add(struct account *account, const void *ptr, size_t size,
		     enum entry_state state);

/* Tells Memcheck that a live block is freed. It stays in the ledger. */
void tlsf_ledger_retire(struct entry *entry);

/* Has Memcheck report the free of @ptr, which is no block. */
void tlsf_ledger_refuse(const void *ptr);

/* Tells Memcheck nothing. */
void tlsf_ledger_remove(struct entry *entry);

/*
 * A pool takes over a range. A block that holds all of it is unbooked, and any
 * other pool with something in it must have been dropped.
 */
void tlsf_ledger_claim(uintptr_t start, uintptr_t end);

/* Closes the pools, other than @spared, that have something in the range. */
void tlsf_ledger_purge(uintptr_t start, uintptr_t end,
		       const struct account *spared);

/* Hides all of a range but the account's live blocks; if dormant, shows it. */
void tlsf_ledger_mark_gaps(const struct account *account, uintptr_t start,
			   uintptr_t end);

#endif
