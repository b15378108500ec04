// SPDX-License-Identifier: MIT
/* Makes, replaces and retires the pools of owners, and keeps their records. */
#include "owners.h"

#include <errno.h>

#include "checked.h"
#include "os/breach.h"
#include "os/system.h"
#include "thread/spill.h"
#include "thread_stats.h"

static struct owner *owners;

static struct range owner_range(const struct owner *owner)
{
	return range_at((uintptr_t)owner, sizeof(*owner));
}

/* A vacant record's outbox goes on, with whatever is still in it. */
static struct owner *owner_find_vacant(void)
{
	struct owner *owner = owners;

	while (owner && owner->pool)
		owner = owner->older;
	if (owner)
		return owner;
	owner = system_map(sizeof(*owner));
	if (owner) {
		owner->page_size = system_page_size();
		owner->older = owners;
		outbox_open(&owner->outbox);
		__atomic_store_n(&owners, owner, __ATOMIC_RELEASE);
	}
	return owner;
}

/* A pool that has grown to measure is locked only as far as it was promised. */
static struct range own_promised_range(const struct own_pool *own)
{
	return (struct range){ (uintptr_t)own,
			       (uintptr_t)own_first_block(own) + own->size };
}

static bool own_needs_watching(const struct own_pool *own)
{
	return settings.check || !own->is_promised ||
	       own->limit != block_at(own_first_block(own), own->size);
}

/* The advice is for all pools so far, though that leaves out later threads. */
static struct reserve_result owner_lock(const struct owner *owner,
					const struct own_pool *own)
{
	struct range range = own_promised_range(own);
	struct reserve_result result = lock_own_pool(range, owner_range(owner));

	result.lock_bytes += excess(peek(own_mapped_bytes), range_size(range)) +
			     peek(settings.reserve);
	return result;
}

static void retire_all(struct own_pool *own)
{
	while (own) {
		struct own_pool *older = own->older;

		checked_audit_own(own);
		own_retire(own);
		own = older;
	}
}

struct reserve_result owner_give(struct thread *thread, int *errno_place,
				 ptrdiff_t size)
{
	struct reserve_result result = { .in_effect = true };
	struct owner *owner =
		thread->owner ? thread->owner : owner_find_vacant();
	struct own_pool *own = NULL;

	own_unmap_dead();
	if (owner)
		own = own_create(size == SIZE_UNPROMISED ? 0 : (size_t)size,
				 settings.stats && !settings.check);
	if (!own)
		return (struct reserve_result){ .error = ENOMEM };
	own->is_promised = size != SIZE_UNPROMISED;
	own->is_watched = own_needs_watching(own);
	if (own->is_promised)
		result = owner_lock(owner, own);
	if (result.error)
		system_touch(own_range(own));
	if (!thread->owner) {
		owner->errno_place = errno_place;
		owner->stats = settings.stats ? thread_stats_begin() : NULL;
	}
	own->older = owner->pool;
	__atomic_store_n(&owner->pool, own, __ATOMIC_RELEASE);
	thread_set_owner(thread, owner);
	return result;
}

/* The outboxes are emptied here too, as there may be no ordinary thread. */
void owner_settle(void)
{
	struct owner *owner = thread_owner();

	if (!owner)
		return;
	outboxes_collect_all();
	cache_empty(this_thread.cache);
	retire_all(owner->pool->older);
	owner->pool->older = NULL;
}

struct reserve_result owner_lock_again(void)
{
	struct owner *owner = thread_owner();
	struct own_pool *own = owner->pool;
	struct reserve_result result = { .in_effect = true };

	if (own->is_promised)
		result = owner_lock(owner, own);
	if (own->slumber && owner->stats)
		thread_stats_describe(owner->stats, owner->stats->name,
				      owner->stats->given);
	poke(own->slumber, 0);
	own->is_watched = own_needs_watching(own);
	return result;
}

void owner_leave(void)
{
	struct owner *owner = thread_owner();
	struct own_pool *own;

	if (!owner)
		return;
	own = owner->pool;
	thread_set_owner(&this_thread, NULL);
	while (owner->unsent) {
		struct object *object = owner->unsent;

		owner->unsent = object_next(object);
		own_send(object);
	}
	outboxes_collect_all();
	own_take_in_all(own);
	if (owner->stats) {
		thread_stats_note(owner->stats, own);
		thread_stats_end(owner->stats);
	}
	retire_all(own);
	owner->pool = NULL;
	own_unmap_dead();
}

/* Blocks that wait in another thread's inbox count as used. */
RACES_ON_PURPOSE size_t owners_free_bytes(void)
{
	size_t bytes = peek(own_emptied_bytes);

	if (thread_owner())
		own_take_in_all(thread_owner()->pool);
	for (const struct owner *owner = owners; owner; owner = owner->older) {
		if (owner->pool)
			bytes += excess(owner->pool->mapped,
					owner->pool->pool.used);
	}
	return bytes;
}

/* Forks */

void owners_refresh_after_fork(void)
{
	for (const struct owner *owner = owners; owner; owner = owner->older) {
		const struct own_pool *own = owner->pool;

		if (!own || !own->is_promised || peek(own->slumber))
			continue;
		lock_refresh_own_pool(own_promised_range(own),
				      owner_range(owner));
		if (owner->stats)
			system_touch(range_at((uintptr_t)owner->stats, 1));
	}
}

/*
 * A lost owner may have been in the middle of a call. So its pool is left as it
 * is for good, and blocks that the child frees stay in its inbox.
 */
void owners_restart_in_child(void)
{
	struct owner *mine = thread_owner();

	outboxes_recover();
	thread_stats_restart(mine ? mine->stats : NULL);
	for (struct owner *owner = owners; owner; owner = owner->older) {
		if (owner != mine) {
			owner->pool = NULL;
			owner->unsent = NULL;
		}
	}
	if (mine) {
		mine->pool->slumber = SLUMBER_BYTES;
		mine->pool->is_watched = true;
	}
}

void owner_note_dormant_call(struct own_pool *own, size_t size)
{
	size_t left = slumber_after(own->slumber, size);
	uint8_t noted = breach_noted;

	if (left) {
		poke(own->slumber, left);
		return;
	}
	lock_say_if_refused("TLSF_THREAD_RESERVE", owner_lock_again());
	breach_noted = noted;
}
