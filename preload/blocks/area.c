// SPDX-License-Identifier: MIT
/* The life of one area: making, grading, purging and giving it up. */
#include "area.h"

#include <string.h>

#include "../os/system.h"
#include "../pages/huge.h"
#include "../pages/pages.h"
#include "../pages/sets.h"
#include "core/core.h"
#include "idle.h"
#include "walk.h"

/* A gap of this size among the pages is still worth the lists' 1 KiB. */
#define AREA_BYTES_LEAST (64 * KIB)

/* A new area is this share of what is held, so a small heap has small ones. */
#define AREA_SHARE 32

/* An area has thinned when a third of its use has gone, and this much more. */
#define THINNED_LEAST (32 * KIB)

_Static_assert(SET_FIRST_GRADE + GRADES <= SETS, "each grade has a set");

static uintptr_t kept_empty;

/* Grading */

/* No request is of grade 0, so that has no set. */
void area_set_grade(struct area *area, size_t grade)
{
	if (grade)
		set_add(SET_FIRST_GRADE + grade, (uintptr_t)area);
	if (area->grade)
		set_remove(SET_FIRST_GRADE + area->grade, (uintptr_t)area);
	area->grade = grade;
}

static NOINLINE void area_set_idle(struct area *area, bool sparse, bool thinned)
{
	if (sparse != area->is_sparse)
		counter_add(&idle_usage.sparse,
			    sparse ? area->size : -area->size);
	if (thinned != area->is_thinned) {
		counter_add(&idle_usage.thinned,
			    thinned ? area->size : -area->size);
		if (thinned)
			set_add(SET_THINNED_AREAS, (uintptr_t)area);
		else
			set_remove(SET_THINNED_AREAS, (uintptr_t)area);
	}
	area->is_sparse = sparse;
	area->is_thinned = thinned;
}

/* The class tells the grade, which saves a cache miss on the block itself. */
static inline size_t pool_largest_least(const struct pool *pool)
{
	return max_size(pool->rest_size, class_least(list_last(pool)));
}

/* Space that has never been used is not idle. */
static inline void area_regrade(struct area *area)
{
	size_t grade = grade_of(pool_largest_least(&area->pool));
	size_t used = area->pool.used;
	bool sparse = area->pool.peak - used > area->size / 2;
	bool thinned = area->high > used + used / 2 + THINNED_LEAST;

	area->high = max_size(area->high, used);
	if (unlikely(sparse != area->is_sparse || thinned != area->is_thinned))
		area_set_idle(area, sparse, thinned);
	if (grade != area->grade)
		area_set_grade(area, grade);
}

/* Making and giving up */

static void area_set_kinds(struct range run, enum kind kind)
{
	struct label *label = NULL;

	for (uintptr_t at = run.start; at != run.end; at += PAGE_BYTES) {
		label = label && leaf_page(at) ? label + 1 : map_label(at);
		__atomic_store_n(&label->kind, (uint8_t)kind, __ATOMIC_RELEASE);
	}
}

/* The most that holds a whole number of blocks of @need, within @limit. */
static size_t area_size_for(size_t need, size_t limit)
{
	size_t overhead = (uintptr_t)area_first_block(NULL) + TAG_SIZE;
	size_t blocks = max_size(excess(limit, overhead) / need, 1);

	return round_up(overhead + blocks * need, PAGE_BYTES);
}

/* Where threads crowd, each may end up with an area, so those are small. */
static struct range area_take_pages(size_t need, bool crowded)
{
	size_t share = crowded ? 0 : peek(page_usage.held) / AREA_SHARE;
	size_t most = area_size_for(need, clamp_size(max_size(share, 4 * need),
						     AREA_BYTES_LEAST,
						     AREA_BYTES_MAX));
	size_t least = area_size_for(need, AREA_BYTES_LEAST);
	struct range run = pages_take(least, most, PAGE_BYTES);

	if (!run.end && area_size_for(need, 0) < least)
		run = pages_take(area_size_for(need, 0), least, PAGE_BYTES);
	return run;
}

struct area *area_create(size_t need, bool crowded, bool zeroed)
{
	struct range run = area_take_pages(need, crowded);
	struct block *first, *marker;
	struct area *area;

	if (!run.end)
		return NULL;
	area = (struct area *)run.start;
	first = area_first_block(area);
	huge_prepare(run, range_at((uintptr_t)first, need), zeroed);
	marker = block_of((void *)run.end);
	memset(area, 0, offsetof(struct area, heads));
	area->record = map_page(run.start);
	area->size = range_size(run);
	area->untouched = run.end - min_size(stretch_before(run.end, area->size,
							    is_clean),
					     block_distance(first + 2, marker));
	pool_set_table(&area->pool, &area->heads[CLASS_FIRST], AREA_CLASSES);
	pool_clear_heads(&area->pool, CLASS_FIRST);
	area->pool.capacity = block_distance(first, marker);
	block_mark_free(first, area->pool.capacity);
	block_mark_end(marker, true);
	rest_set(&area->pool, first, area->pool.capacity);
	area_set_kinds(run, KIND_AREA);
	poke(area->record->area_lock, AREA_BUSY);
	return area;
}

static void area_destroy(struct area *area)
{
	struct range run = range_at((uintptr_t)area, area->size);

	area_set_grade(area, 0);
	area_set_idle(area, false, false);
	area_set_kinds(run, KIND_NONE);
	poke(area->record->area_lock, AREA_NONE);
	pages_give(run);
}

static bool area_is_empty(uintptr_t page)
{
	return page && shared_load(&map_page(page)->area_lock) == AREA_EMPTY;
}

static void area_destroy_if_empty(uintptr_t page)
{
	if (area_is_empty(page) &&
	    shared_swap(&map_page(page)->area_lock, AREA_EMPTY, AREA_BUSY))
		area_destroy((struct area *)page);
}

/* Of two empty areas the lower stays (A2), as it is less in the way. */
static NOINLINE void area_leave_empty(struct area *area)
{
	uintptr_t page = (uintptr_t)area, other = peek(kept_empty);

	if (other < page && area_is_empty(other)) {
		area_destroy(area);
		return;
	}
	area_regrade(area);
	area_unlock(area);
	if (other == page)
		return;
	other = __atomic_exchange_n(&kept_empty, page, __ATOMIC_RELAXED);
	if (other != page)
		area_destroy_if_empty(other);
}

void area_leave(struct area *area)
{
	if (unlikely(!area->pool.blocks)) {
		area_leave_empty(area);
		return;
	}
	area_regrade(area);
	area_unlock(area);
}

void area_give_up_empty(void)
{
	area_destroy_if_empty(peek(kept_empty));
}

/* Walking */

size_t area_walk(uintptr_t page,
		 void (*visit)(struct block *block, void *context),
		 void *context)
{
	struct area *area = area_try_lock(page);
	size_t size;

	if (!area)
		return 0;
	size = area->size;
	blocks_walk(area_first_block(area), block_of((char *)area + size),
		    visit, context);
	area_unlock(area);
	return size;
}

static bool block_purge(struct pool *pool, struct block *block)
{
	struct range hole = system_pages_within(block_hole(block));

	if (!is_inside(pool, block_header(block_next(block))))
		tlsf_report_misuse(TLSF_BAD_HEADER, block_object(block), 0);
	return range_size(hole) && page_passes(hole.start, is_unpinned) &&
	       system_purge(hole);
}

bool area_purge(uintptr_t page, size_t least)
{
	struct area *area = area_try_lock(page);
	struct pool *pool;
	bool any;

	if (!area)
		return false;
	pool = &area->pool;
	least = max_size(least, system_page_size());
	any = pool->rest_size >= least && block_purge(pool, pool->rest);
	for (size_t index = class_of(least); index < AREA_CLASSES; index++) {
		for (struct block *block = pool->heads[index];
		     block != &pool->sentinel; block = block->next) {
			pool_verify_links(pool, block);
			any |= block_purge(pool, block);
		}
	}
	area->high = pool->used;
	area_set_idle(area, area->is_sparse, false);
	area_unlock(area);
	return any;
}
