// SPDX-License-Identifier: MIT
#include "ledger.h"
#include "../../internal/call.h"

/* Every block has at least a header on each side. */
#define RED_ZONE BLOCK_HEADER

static struct spans blocks = { .node_size = sizeof(struct entry) };
static struct spans pools = { .node_size = sizeof(struct account) };

/*
 * Memcheck's name for our blocks. It looks for leaks only while malloc has a
 * block out, so this poses as one, and the pointer keeps it from being lost.
 */
static char book_name[1];
static char *book;

static void book_close(void)
{
	memcheck_close_book(book_name);
	memcheck_pretend_free(book_name);
	book = NULL;
}

/* A plug-in that was unloaded from this address may have left its book open. */
static char *book_open(void)
{
	if (book)
		return book;
	if (memcheck_has_book(book_name))
		book_close();
	book = book_name;
	memcheck_open_book(book, RED_ZONE);
	memcheck_pretend_malloc(book);
	return book;
}

struct account *tlsf_ledger_account(const struct pool *pool)
{
	struct account *account = spans_at(&pools, (uintptr_t)pool);

	if (account)
		return account;
	book_open();
	account = tlsf_spans_add(&pools, (uintptr_t)pool, sizeof(*pool));
	ring_init(&account->live);
	ring_init(&account->held);
	return account;
}

struct entry *tlsf_ledger_find(const void *ptr)
{
	return spans_at(&blocks, (uintptr_t)ptr);
}

static struct ring *entry_list(const struct entry *entry)
{
	return entry->state == ENTRY_HELD ? &entry->account->held :
					    &entry->account->live;
}

void tlsf_ledger_add(struct account *account, const void *ptr, size_t size,
		     enum entry_state state)
{
	struct entry *entry = tlsf_spans_add(&blocks, (uintptr_t)ptr, size);

	entry->account = account;
	entry->state = state;
	ring_append(entry_list(entry), &entry->peers);
	if (state == ENTRY_BOOKED)
		memcheck_alloc(book_open(), (uintptr_t)ptr, size);
}

void tlsf_ledger_remove(struct entry *entry)
{
	ring_remove(&entry->peers);
	tlsf_spans_remove(&blocks, &entry->span);
}

/* Memcheck hides a block that it forgets, but the memory may be anyone's. */
static void entry_unbook(struct entry *entry)
{
	if (entry->state != ENTRY_BOOKED)
		return;
	memcheck_free(book, span_start(&entry->span));
	memcheck_show(span_start(&entry->span) - RED_ZONE,
		      entry->span.size + 2 * RED_ZONE);
	entry->state = ENTRY_UNBOOKED;
}

void tlsf_ledger_retire(struct entry *entry)
{
	const struct span *span = &entry->span;

	if (entry->state == ENTRY_UNBOOKED) {
		tlsf_ledger_purge(span_start(span), span_end(span),
				  entry->account);
		if (!entry->account->dormant)
			memcheck_hide(span_start(span), span->size);
	} else if (entry->account->dormant) {
		entry_unbook(entry);
	} else {
		memcheck_free(book, span_start(span));
	}
}

void tlsf_ledger_refuse(const void *ptr)
{
	book_open();
	memcheck_unmute();
	memcheck_free(book, (uintptr_t)ptr);
	memcheck_mute();
}

void tlsf_ledger_close(struct account *account)
{
	struct entry *entry;

	while ((entry = entry_first(&account->live)) ||
	       (entry = entry_first(&account->held))) {
		entry_unbook(entry);
		tlsf_ledger_remove(entry);
	}
	tlsf_spans_remove(&pools, &account->span);
}

void tlsf_ledger_purge(uintptr_t start, uintptr_t end,
		       const struct account *spared)
{
	struct account *account;
	struct entry *entry;
	uintptr_t at = start;

	/* A block at the very start is the one that holds the range. */
	while ((entry = tlsf_spans_from(&blocks, at + 1)) &&
	       span_start(&entry->span) < end) {
		at = span_start(&entry->span);
		if (entry->account != spared)
			tlsf_ledger_close(entry->account);
	}
	while ((account = tlsf_spans_up_to(&pools, end - 1)) &&
	       span_end(&account->span) > start && account != spared)
		tlsf_ledger_close(account);
}

void tlsf_ledger_claim(uintptr_t start, uintptr_t end)
{
	struct entry *entry = tlsf_spans_up_to(&blocks, start);

	if (entry && entry->state != ENTRY_HELD &&
	    span_end(&entry->span) >= end)
		entry_unbook(entry);
	else if (entry && (span_start(&entry->span) == start ||
			   span_end(&entry->span) > start))
		tlsf_ledger_close(entry->account);
	tlsf_ledger_purge(start, end, NULL);
}

static void mark_gap(const struct account *account, uintptr_t start,
		     uintptr_t end)
{
	if (account->dormant)
		memcheck_show(start, end - start);
	else
		memcheck_hide(start, end - start);
}

void tlsf_ledger_mark_gaps(const struct account *account, uintptr_t start,
			   uintptr_t end)
{
	const struct entry *entry;
	uintptr_t at = start;

	while ((entry = tlsf_spans_from(&blocks, at)) &&
	       span_start(&entry->span) < end) {
		at = span_start(&entry->span) + 1;
		if (entry->account != account || entry->state == ENTRY_HELD)
			continue;
		mark_gap(account, start, span_start(&entry->span));
		start = min_size(span_end(&entry->span), end);
		at = max_size(at, start);
	}
	mark_gap(account, start, end);
}

/* Gone if its buffer was freed, unmapped, popped off the stack or reused. */
static bool account_is_open(const struct account *account)
{
	const struct pool *pool = account_pool(account);

	return !account->dormant && memcheck_is_shown(&pool->hooks) &&
	       tlsf_is_mapped(&pool->hooks) && tlsf_is_mapped(&pool->areas) &&
	       pool->seal == pool_seal(pool);
}

/* The blocks of a pool that was destroyed or dropped went with it: no leaks. */
__attribute__((destructor(101))) static void ledger_settle(void)
{
	struct account *account;
	struct entry *entry;
	bool any_booked = false;
	uintptr_t at = 0;

	if (!book)
		return;
	memcheck_mute();
	debug_lock();
	while ((account = tlsf_spans_from(&pools, at))) {
		bool open = account_is_open(account);

		at = span_start(&account->span) + 1;
		for (entry = entry_first(&account->live); entry;
		     entry = entry_after(&account->live, &entry->peers)) {
			if (!open)
				entry_unbook(entry);
			any_booked |= entry->state == ENTRY_BOOKED;
		}
	}
	if (!any_booked)
		book_close();
	debug_unlock();
	memcheck_unmute();
}
