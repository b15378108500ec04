// SPDX-License-Identifier: MIT
/*
 * Pools under Valgrind's Memcheck. A pool made there gets hooks whose calls go
 * through this file; anywhere else none of it runs.
 *
 * Blocks take the same room as ever, so a pool holds as many. All but the bytes
 * asked for is hidden, headers included, and the library works muted. While a
 * pool has room to spare it puts off reusing freed blocks, so that a late use
 * finds hidden memory and not a new block.
 */
#include <errno.h>
#include <sys/mman.h>

#include "../../internal/area.h"
#include "../../internal/serve.h"
#include "ledger.h"

/* Held blocks take up to this share of the free bytes, and this much. */
#define HELD_SHARE 16
#define HELD_MOST ((size_t)16 << 20)

bool tlsf_watching;

/* The library reads these outside its muted stretches. */
static void show_control(const struct pool *pool)
{
	memcheck_show((uintptr_t)pool, sizeof(*pool));
	if (hooks_are_own(pool->hooks))
		memcheck_show((uintptr_t)pool->hooks, sizeof(*pool->hooks));
}

/* A caller may unmap an added area before it destroys the pool. */
static void mark_areas(const struct account *account, const struct area *area)
{
	for (; area && tlsf_is_mapped(area) && area->seal == area_seal(area);
	     area = area->higher) {
		mark_areas(account, area->lower);
		tlsf_ledger_mark_gaps(account, area->start, area_end(area));
	}
}

static void account_set_dormant(struct account *account, bool dormant)
{
	const struct pool *pool = account_pool(account);

	account->dormant = dormant;
	mark_areas(account, pool->areas);
	show_control(pool);

	/* A stale link here would keep a leaked block alive. */
	if (!dormant)
		memcheck_hide((uintptr_t)&pool->sentinel,
			      sizeof(pool->sentinel));
}

/* Frees held blocks until they take no more than @most. */
static void account_evict(struct account *account, size_t most)
{
	while (account->held_bytes > most) {
		struct entry *oldest = entry_first(&account->held);
		struct block *block = (struct block *)span_start(&oldest->span);

		account->held_bytes -= oldest->span.size;
		tlsf_ledger_remove(oldest);
		pool_free_held(account_pool(account), block);
	}
}

/* Holds nothing back from a request that is tight. */
static void request_prepare(void *handle, size_t size, size_t align,
			    const struct entrance *entrance)
{
	struct call call = call_begin(handle, entrance);
	const struct block *largest = pool_largest(call.pool);
	struct account *account;

	debug_lock();
	account = tlsf_ledger_account(call.pool);
	if (account->dormant)
		account_set_dormant(account, false);
	if (!largest || max_size(max_size(size, align), BLOCK_MIN) >
				block_free_size(largest) / 4)
		account_evict(account, 0);
	debug_unlock();
	call_unlock(&call);
}

static void book(const struct pool *pool, void *ptr, size_t size)
{
	debug_lock();
	tlsf_ledger_add(tlsf_ledger_account(pool), ptr, size, ENTRY_BOOKED);
	debug_unlock();
}

/* What would serve the pool outside Memcheck. */
static const struct pool_ops *native_ops(const struct pool *pool)
{
	return pool->hooks->is_checked ? &tlsf_checked_ops : &tlsf_hooked_ops;
}

static void *watched_alloc(void *handle, size_t size, size_t align,
			   const struct entrance *entrance)
{
	struct pool *pool = pool_of(handle);
	void *ptr;

	memcheck_mute();
	request_prepare(handle, size, align, entrance);
	ptr = native_ops(pool)->alloc(handle, size, align, entrance);
	if (ptr)
		book(pool, ptr, size);
	memcheck_unmute();
	return ptr;
}

/* Whether a pointer that is no live block of a plain pool used to be one. */
static bool was_freed(const struct pool *pool, struct block *block)
{
	const struct area *area = tlsf_area_from(pool, (uintptr_t)block);

	return area && area_holds(area, block_header(block)) &&
	       !((uintptr_t)block % BLOCK_ALIGN) &&
	       !memcheck_is_shown(block_header(block)) &&
	       (!block_is_used(block) || block->pprev == deferred_mark(block));
}

/*
 * The entry of a live block, with debug_lock() held. Otherwise Memcheck says
 * what it knows of @ptr, the misuse is reported, and this returns NULL.
 */
static struct entry *admit(struct pool *pool, void *ptr, enum tlsf_misuse freed)
{
	struct entry *entry;
	bool held;

	debug_lock();
	entry = tlsf_ledger_find(ptr);
	held = entry && entry->state == ENTRY_HELD;
	if (entry && !held && account_pool(entry->account) == pool)
		return entry;
	if (!entry || held)
		tlsf_ledger_refuse(ptr);
	debug_unlock();
	tlsf_misuse_report(pool,
			   held || (pool && !entry && was_freed(pool, ptr)) ?
				   freed :
				   TLSF_BAD_POINTER,
			   ptr, 0);
	return NULL;
}

/* Takes a live block out of the ledger, or reports the misuse. */
static bool unbook(struct pool *pool, void *ptr)
{
	struct entry *entry = admit(pool, ptr, TLSF_DOUBLE_FREE);

	if (!entry)
		return false;
	tlsf_ledger_retire(entry);
	tlsf_ledger_remove(entry);
	debug_unlock();
	return true;
}

/* Frees a block of a plain pool that has left the ledger. */
static void free_or_hold(void *handle, struct block *block,
			 const struct entrance *entrance)
{
	struct call call = call_begin(handle, entrance);
	size_t most =
		min_size(pool_free_bytes(call.pool) / HELD_SHARE, HELD_MOST);
	size_t size = block_size(block) - BLOCK_HEADER;
	struct account *account;

	if (size > most || !block_is_used(block)) {
		serve_free(&call, block);
		return;
	}
	pool_hold(call.pool, block);
	debug_lock();
	account = tlsf_ledger_account(call.pool);
	tlsf_ledger_add(account, block, size, ENTRY_HELD);
	account->held_bytes += size;
	account_evict(account, most);
	debug_unlock();
	serve_backlog(&call, RECLAIMS_PER_CALL);
	call_unlock(&call);
}

static void watched_free(void *handle, void *ptr,
			 const struct entrance *entrance)
{
	struct pool *pool = pool_of(handle);

	memcheck_mute();
	if (unbook(pool, ptr)) {
		if (pool->hooks->is_checked)
			native_ops(pool)->free(handle, ptr, entrance);
		else
			free_or_hold(handle, ptr, entrance);
	}
	memcheck_unmute();
}

static void watched_defer(void *handle, void *ptr)
{
	memcheck_mute();
	if (unbook(pool_of(handle), ptr))
		native_ops(pool_of(handle))->defer(handle, ptr);
	memcheck_unmute();
}

/* A block's defined bits, kept while Memcheck has no record of the block. */
struct shadow {
	void *bits;
	size_t size;
	bool whole;
	char small[512];
};

static void shadow_save(struct shadow *shadow, const struct span *span)
{
	shadow->size = span->size;
	shadow->bits = span->size > sizeof(shadow->small) ?
			       tlsf_map_scratch(span->size) :
			       shadow->small;
	shadow->whole =
		memcheck_get_bits(span_start(span), shadow->bits, span->size);
}

static void shadow_restore(struct shadow *shadow, void *ptr, size_t size)
{
	size = min_size(size, shadow->size);
	if (shadow->whole)
		memcheck_set_bits((uintptr_t)ptr, shadow->bits, size);
	else
		memcheck_show((uintptr_t)ptr, size);
	if (shadow->bits != shadow->small)
		munmap(shadow->bits, shadow->size);
}

/* Pools nested in an unbooked block live on, unless the block has moved. */
static void rebook_nest(const struct entry *old, void *ptr, size_t size)
{
	uintptr_t start = span_start(&old->span);
	size_t kept =
		(uintptr_t)ptr == start ? min_size(size, old->span.size) : 0;

	debug_lock();
	if (!kept)
		tlsf_ledger_purge(start, span_end(&old->span), old->account);
	tlsf_ledger_add(old->account, ptr, size, ENTRY_UNBOOKED);
	memcheck_show((uintptr_t)ptr + kept, size - kept);
	if (kept < old->span.size)
		tlsf_ledger_mark_gaps(old->account, start,
				      span_end(&old->span));
	debug_unlock();
}

/* The block leaves the ledger first, since another thread may get its place. */
static void *realloc_entry(struct entry *entry, void *handle, size_t size,
			   size_t align, const struct entrance *entrance)
{
	const struct entry old = *entry;
	void *ptr = (void *)span_start(&old.span);
	struct shadow shadow;
	void *moved;

	if (old.state == ENTRY_BOOKED) {
		shadow_save(&shadow, &old.span);
		tlsf_ledger_retire(entry);
	}
	tlsf_ledger_remove(entry);
	debug_unlock();

	request_prepare(handle, size, align, entrance);
	moved = native_ops(pool_of(handle))
			->realloc(handle, ptr, size, align, entrance);
	if (moved)
		ptr = moved;
	else
		size = old.span.size;
	if (old.state == ENTRY_BOOKED) {
		book(pool_of(handle), ptr, size);
		shadow_restore(&shadow, ptr, size);
	} else {
		rebook_nest(&old, ptr, size);
	}
	return moved;
}

static void *watched_realloc(void *handle, void *ptr, size_t size, size_t align,
			     const struct entrance *entrance)
{
	struct entry *entry;

	memcheck_mute();
	entry = admit(pool_of(handle), ptr, TLSF_REALLOC_AFTER_FREE);
	ptr = entry ? realloc_entry(entry, handle, size, align, entrance) :
		      NULL;
	memcheck_unmute();
	return ptr;
}

/* A copy of the entry at @ptr; its account is NULL if there is none. */
static struct entry entry_at(const void *ptr)
{
	struct entry copy = { .account = NULL };
	const struct entry *entry;

	debug_lock();
	entry = tlsf_ledger_find(ptr);
	if (entry)
		copy = *entry;
	debug_unlock();
	return copy;
}

/* The pool that a live block of @pool would be given to outside Memcheck. */
static void *native_handle_of(struct pool *pool, void *ptr, void *current)
{
	if (pool->hooks->is_checked)
		return tlsf_checked_ops.handle_of(ptr, current, 0);
	return block_is_owned(ptr) ? pool : current;
}

static void *watched_handle_of(void *ptr, void *current, enum tlsf_misuse freed)
{
	struct entry entry;

	memcheck_mute();
	entry = entry_at(ptr);
	if (entry.state == ENTRY_HELD)
		current = account_pool(entry.account);
	else if (entry.account)
		current = native_handle_of(account_pool(entry.account), ptr,
					   current);
	if (!current)
		admit(NULL, ptr, freed);
	memcheck_unmute();
	return current;
}

static size_t watched_usable(void *ptr)
{
	struct entry entry;

	memcheck_mute();
	entry = entry_at(ptr);
	memcheck_unmute();
	return entry.state == ENTRY_HELD ? 0 : entry.span.size;
}

static bool watched_reclaim(struct call *call, struct block *node)
{
	return native_ops(call->pool)->reclaim(call, node);
}

static struct fault watched_view(const struct pool *pool, struct block *block,
				 struct view *view)
{
	struct entry entry;

	if (native_ops(pool)->view)
		return native_ops(pool)->view(pool, block, view);
	entry = entry_at(view->ptr);
	if (entry.account) {
		view->size = entry.span.size;
		view->used = entry.state != ENTRY_HELD;
	}
	return (struct fault){ 0, NULL, 0 };
}

static void watched_flush(struct call *call)
{
	if (native_ops(call->pool)->flush)
		native_ops(call->pool)->flush(call);
	debug_lock();
	account_evict(tlsf_ledger_account(call->pool), 0);
	debug_unlock();
}

/* The default calls may be using the pool, and their lock keeps its areas. */
static void watched_destroy(void *handle)
{
	struct pool *pool = pool_of(handle);
	struct account *account;
	unsigned long state;

	if (native_ops(pool)->destroy)
		native_ops(pool)->destroy(handle);
	state = platform_lock(NULL);
	debug_lock();
	account = tlsf_ledger_account(pool);
	if (!account->dormant)
		account_set_dormant(account, true);
	debug_unlock();
	platform_unlock(NULL, state);
}

static void watched_note(struct pool *pool, enum pool_event event,
			 uintptr_t start, uintptr_t end)
{
	debug_lock();
	switch (event) {
	case AREA_ADDED:
		tlsf_ledger_claim(start, end);
		tlsf_ledger_mark_gaps(tlsf_ledger_account(pool), start, end);
		break;
	case AREA_REMOVED:
		memcheck_show(start, end - start);
		break;
	case POOL_UNMAPPING:
		tlsf_ledger_close(tlsf_ledger_account(pool));
	}
	debug_unlock();
}

static const struct pool_ops watched_ops = {
	.alloc = watched_alloc,
	.free = watched_free,
	.realloc = watched_realloc,
	.defer = watched_defer,
	.reclaim = watched_reclaim,
	.flush = watched_flush,
	.view = watched_view,
	.destroy = watched_destroy,
	.note = watched_note,
	.handle_of = watched_handle_of,
	.usable = watched_usable,
};

void tlsf_watch_pool(struct pool *pool)
{
	static struct hooks watched = { .ops = &watched_ops,
					.is_shared = true };

	debug_lock();
	if (!judging_ops()) {
		watched.seal = hooks_content_seal(&watched);
		__atomic_store_n(&tlsf_judging_ops, &watched_ops,
				 __ATOMIC_RELAXED);
	}
	pool_set_hooks(pool, &watched);
	pool_require_ops(pool);
	tlsf_ledger_claim(pool->areas->start, area_end(pool->areas));
	account_set_dormant(tlsf_ledger_account(pool), false);
	debug_unlock();
}
