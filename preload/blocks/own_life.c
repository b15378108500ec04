// SPDX-License-Identifier: MIT
/* Maps a thread's own pool, sends blocks back to it, and sees it to its end. */
#include "own.h"

#include "../os/settings.h"
#include "../os/system.h"
#include "inbox.h"
#include "walk.h"

/* A pool that can grow starts in one of so many places, with room above it. */
#define PLACES 2048
#define PLACES_TRIED_MOST 32

/* A smaller hole is not worth the two mappings that unlocking it would cost. */
#define HOLE_UNLOCKED_LEAST (64 * KIB)

size_t own_mapped_bytes, own_emptied_bytes;

static bool place_is_taken[PLACES] LARGE;

/* Orphans that are empty, and wait for a call that may enter the kernel. */
static struct own_pool *dead_pools;

/* Mapping */

static size_t whole_pages(size_t size)
{
	return round_up(size, max_size(system_page_size(), PAGE_BYTES));
}

/* What has to be mapped for the end marker to reach @end. */
static size_t mapping_for(const struct own_pool *own, const struct block *end)
{
	return whole_pages(block_distance(own, end));
}

static void labels_set(const struct own_pool *own, struct range range,
		       enum kind kind)
{
	for (uintptr_t at = range.start; at != range.end; at += PAGE_BYTES) {
		poke(map_label(at)->pages_back,
		     (uint32_t)((at - (uintptr_t)own) / PAGE_BYTES));
		map_set_kind(at, kind);
	}
}

/* Makes a newly mapped @range the end of the pool, or else unmaps it. */
static bool own_add(struct own_pool *own, struct range range)
{
	if (!map_cover(range)) {
		system_unmap((void *)range.start, range_size(range));
		return false;
	}
	labels_set(own, range, KIND_OWN);
	poke(own->mapped, range.end - (uintptr_t)own);
	counter_add(&own_mapped_bytes, range_size(range));
	return true;
}

/* The labels go first, since the kernel may hand the addresses out at once. */
static void own_cut(struct own_pool *own, size_t kept)
{
	struct range range = { (uintptr_t)own + kept, own_range(own).end };

	poke(own->mapped, kept);
	labels_set(own, range, KIND_NONE);
	counter_add(&own_mapped_bytes, -range_size(range));
	system_unmap((void *)range.start, range_size(range));
}

/*
 * The kernel maps downwards from the stack, so from a quarter of the way up
 * there is seldom anything. Nothing is reserved there: mlockall() would count
 * it. Each place has a sixty-fourth of all addresses, or the most that it
 * needs. The lowest is used again, since the map's records of it stay for good.
 */
static struct own_pool *map_with_room(size_t size)
{
	uintptr_t top = (uintptr_t)__builtin_frame_address(0);
	size_t room = min_size(top / 64, OWN_SIZE_MAX), tried = 0;
	size_t places = min_size(top / 4 / room, PLACES);

	for (size_t i = 0; i < places && tried < PLACES_TRIED_MOST; i++) {
		struct own_pool *own = (void *)round_up(
			bit(highest_bit(top) - 1) + i * room, HUGE_PAGE);

		if (peek(place_is_taken[i]))
			continue;
		if (system_map_at(range_at((uintptr_t)own, size)) == MAP_DONE) {
			own->place = &place_is_taken[i];
			poke(*own->place, true);
			return own;
		}
		tried++;
	}
	return NULL;
}

/*
 * free() looks up every address of the first region in the map, which costs an
 * owner up to three cache misses. So its pool goes elsewhere if it can: an
 * eighth of the way up, beside the others, whose records it then shares.
 */
static struct own_pool *map_apart(size_t size)
{
	uintptr_t top = (uintptr_t)__builtin_frame_address(0);
	uintptr_t place = bit(highest_bit(top) - 2);
	struct own_pool *own = NULL;

	for (size_t tried = 0; !own && tried < PLACES_TRIED_MOST &&
			       !region_holds(&first_region, place);
	     tried++, place += round_up(size, HUGE_PAGE))
		own = system_map_huge(place, size);
	return own ? own : system_map_huge(0, size);
}

static void own_destroy(struct own_pool *own)
{
	bool *place = own->place;

	own_cut(own, 0);
	if (place)
		poke(*place, false);
}

/* The same alignment in every run gives aligned blocks the same places (O2). */
struct own_pool *own_create(size_t size, bool can_grow)
{
	size_t mapped = whole_pages((uintptr_t)own_first_block(NULL) + size);
	struct own_pool *own;

	if (size > OWN_SIZE_MAX || !system_has_memory(size))
		return NULL;
	own = can_grow ? map_with_room(mapped) : NULL;
	if (!own)
		own = map_apart(mapped);
	if (!own || !own_add(own, range_at((uintptr_t)own, mapped)))
		return NULL;
	pool_set_table(&own->pool, &own->heads[CLASS_FIRST], CLASS_COUNT);
	pool_clear_heads(&own->pool, CLASS_FIRST);
	own->end = own_first_block(own);
	own->limit = block_at(own->end, size);
	own->size = size;
	own->can_grow = can_grow;
	block_mark_end(own->end, false);
	return own;
}

bool own_grow(struct own_pool *own, size_t size)
{
	size_t high = own_high_water(own);
	struct range more;

	if (!own->can_grow || size > OWN_SIZE_MAX - high)
		return false;
	size = min_size(size + high / 8, OWN_SIZE_MAX - high);
	more = range_at(own_range(own).end,
			excess(mapping_for(own, block_at(own->end, size)),
			       own->mapped));
	if (range_size(more) &&
	    (system_map_at(more) != MAP_DONE || !own_add(own, more)))
		return false;
	own->limit = (struct block *)own_range(own).end;
	return true;
}

/* Sending */

/*
 * Without this, AArch64 would call a routine of the compiler's, which retries
 * on processors that have only load-linked and store-conditional.
 */
#ifdef __aarch64__
__attribute__((target("no-outline-atomics")))
#endif
enum sending
own_try_send(struct object *object)
{
	struct own_pool *own = own_holding(object);
	uint64_t word = peek(own->inbox);

	object_link(object, inbox_newest(own, word));
	if (unlikely(word & INBOX_ORPHAN))
		return SEND_TO_ORPHAN;
	return __atomic_compare_exchange_n(&own->inbox, &word,
					   inbox_with(own, word, object), true,
					   __ATOMIC_RELEASE, __ATOMIC_RELAXED) ?
		       SENT :
		       SEND_LOST_RACE;
}

static void block_give_back(const struct block *block)
{
	struct range hole = system_pages_within(block_hole(block));

	if (range_size(hole) >= HOLE_UNLOCKED_LEAST)
		system_unlock_and_purge(hole);
	else if (range_size(hole))
		system_purge_locked(hole);
}

/* Inside a reserve a free makes no system call, so the pool has to wait. */
static void orphan_free(struct own_pool *own, struct object *object)
{
	bool may_call = !peek(settings.reserve);

	if (may_call)
		block_give_back(block_of(object));
	if (inbox_count(__atomic_sub_fetch(&own->inbox, 1, __ATOMIC_ACQ_REL)))
		return;
	if (may_call) {
		own_destroy(own);
		return;
	}
	counter_add(&own_emptied_bytes, own->mapped);
	own->older = peek(dead_pools);
	while (!__atomic_compare_exchange_n(&dead_pools, &own->older, own, true,
					    __ATOMIC_RELEASE, __ATOMIC_RELAXED))
		;
}

void own_send(struct object *object)
{
	enum sending sending;

	do {
		sending = own_try_send(object);
	} while (sending == SEND_LOST_RACE);
	if (sending == SEND_TO_ORPHAN)
		orphan_free(own_holding(object), object);
}

void own_unmap_dead(void)
{
	struct own_pool *own =
		__atomic_exchange_n(&dead_pools, NULL, __ATOMIC_ACQUIRE);

	while (own) {
		struct own_pool *older = own->older;

		counter_add(&own_emptied_bytes, -own->mapped);
		own_destroy(own);
		own = older;
	}
}

/* Retiring */

void own_walk(struct own_pool *own,
	      void (*visit)(struct block *block, void *context), void *context)
{
	blocks_walk(own_first_block(own), own->end, visit, context);
}

static void block_purge(struct block *block, void *unused)
{
	(void)unused;
	if (!block_is_used(block))
		block_give_back(block);
}

/* One leaked block must not keep a whole pool resident for good. */
static void own_shrink(struct own_pool *own)
{
	own_walk(own, block_purge, NULL);
	own_cut(own, min_size(mapping_for(own, block_merged(own->end)),
			      own->mapped));
}

/*
 * Blocks that arrive while it shrinks are freed by being left out of the count.
 */
void own_retire(struct own_pool *own)
{
	uint64_t word;
	size_t live;

	own_take_in_all(own);
	if (own->pool.blocks)
		own_shrink(own);
	word = shared_load(&own->inbox);
	do {
		live = own->pool.blocks -
		       (uint32_t)(inbox_count(word) - own->inbox_seen);
	} while (live && !__atomic_compare_exchange_n(
				 &own->inbox, &word, INBOX_ORPHAN | live, true,
				 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
	if (!live)
		own_destroy(own);
}
