// SPDX-License-Identifier: MIT
/* Finds an area with room, and allocates, resizes and frees within it. */
#include "areas.h"

#include <string.h>

#include "../pages/huge.h"
#include "../pages/sets.h"
#include "core/core.h"
#include "core/deferred.h"
#include "user.h"

/* A free block's footer must not cover the seal that object_bury() wrote. */
#define USER_MIN (sizeof(struct object) + WORD)

/* More than one, so that a backlog shrinks while frees keep coming. */
#define DRAINS_PER_CALL 2

/* Blocks in one page that are freed under one lock. */
#define NEIGHBOURS_MOST 8

/* Areas that one request tries, in vain, before it passes to a higher grade. */
#define MISFITS_MOST 2

/*
 * The area that this thread last allocated from, which may be gone by now. The
 * thread stays for only so many bytes, or it would fill each new area with
 * blocks that the holes of others could have held.
 */
#define STAY_BYTES (24 * KIB)

static THREAD_LOCAL struct {
	uintptr_t page;
	size_t bytes_left;
	uintptr_t backlog; /* Where it looks next for queued frees. */
} current;

/* The backlog (A3) */

/* A second look at the queue keeps a racing free from being forgotten. */
static void backlog_drop_if_done(uintptr_t page)
{
	struct block *const *queue = &map_page(page)->area_queue;

	if (!deferred_pending(queue) && set_remove(SET_BACKLOG, page) &&
	    __atomic_load_n(queue, __ATOMIC_SEQ_CST))
		set_add(SET_BACKLOG, page);
}

/*
 * Does up to @most of the frees, and returns how many: none if the area is
 * busy.
 */
static size_t backlog_work(uintptr_t page, size_t most)
{
	struct block **queue = &map_page(page)->area_queue;
	struct area *area = area_try_lock(page);
	size_t done = 0;

	for (; area && done < most && deferred_pending(queue); done++) {
		struct block *block = deferred_pop(queue);

		if (block)
			pool_free(&area->pool, block);
	}
	if (area)
		area_leave(area);
	backlog_drop_if_done(page);
	return done;
}

/* Stays with one area until it is done or busy, and then goes round. */
static NOINLINE void backlog_help_one(void)
{
	uintptr_t page = set_next(SET_BACKLOG, current.backlog);

	if (!page && current.backlog)
		page = set_next(SET_BACKLOG, 0);
	if (page && !backlog_work(page, DRAINS_PER_CALL))
		page += PAGE_BYTES;
	current.backlog = page;
}

static inline void backlog_help(void)
{
	if (unlikely(set_may_have_any(SET_BACKLOG)))
		backlog_help_one();
}

/* Small steps, so that other threads find each area idle in between. */
void area_collect(void)
{
	for (uintptr_t page = 0; (page = set_next(SET_BACKLOG, page));) {
		if (!backlog_work(page, DRAINS_PER_CALL))
			page += PAGE_BYTES;
	}
	area_give_up_empty();
}

/* Allocating */

static size_t need_for(size_t size)
{
	return block_size_for(max_size(size, USER_MIN) + TAG_SIZE);
}

static inline struct block *area_carve(struct area *area, size_t need,
				       size_t align)
{
	if (unlikely(align > BLOCK_ALIGN))
		return pool_alloc_aligned(&area->pool, need, align, TAG_SIZE);
	return pool_alloc(&area->pool, need - BLOCK_HEADER);
}

/* The header and links of whatever follows @block are written, too. */
static inline void area_note_block(struct area *area, struct block *block,
				   size_t bin)
{
	struct object *object = block_object(block);

	area->untouched =
		max_size(area->untouched, (uintptr_t)(block_next(block) + 1));
	tag_set(object, block_distance(area, object) / PAGE_BYTES, bin);
}

struct search {
	size_t need;
	size_t align;
	size_t passes; /* Still allowed. */
	size_t busy;   /* Areas that were. */
};

/* Leaves the area of the block that it returns locked, and current. */
static struct block *grade_search(size_t grade, struct search *search)
{
	size_t misfits = 0;
	uintptr_t page = 0;

	for (; misfits < MISFITS_MOST &&
	       (page = set_next(SET_FIRST_GRADE + grade, page));
	     page += PAGE_BYTES) {
		struct block *block;
		struct area *area;

		if (search->passes && page_is_anothers(map_page(page))) {
			search->passes--;
			continue;
		}
		area = area_try_lock(page);
		if (!area) {
			search->busy++;
			continue;
		}
		block = area_carve(area, search->need, search->align);
		if (block) {
			current.page = page;
			return block;
		}
		misfits++;
		if (area->grade == grade)
			area_set_grade(area, grade - 1);
		area_unlock(area);
	}
	return NULL;
}

/* Another thread's area will do after all, if no new one can be had. */
static NOINLINE struct block *
area_search(size_t need, const struct request *request, size_t passes)
{
	struct search search = { need, request->align, passes, 0 };
	size_t padded = need + align_slack(request->align);
	struct area *area;

	for (size_t grade = grade_of(padded); grade < GRADES; grade++) {
		struct block *block =
			set_may_have_any(SET_FIRST_GRADE + grade) ?
				grade_search(grade, &search) :
				NULL;

		if (block)
			return block;
	}
	area = area_create(padded, search.busy > 1, request->zeroed);
	if (!area)
		return search.passes < passes ? area_search(need, request, 0) :
						NULL;
	current.page = (uintptr_t)area;
	return area_carve(area, need, request->align);
}

/* Fresh pages stay untouched. The area's last word may have been a footer. */
static void clear_touched(char *ptr, size_t size, uintptr_t untouched,
			  uintptr_t end)
{
	size_t footer = excess(end - 2 * BLOCK_MIN, (uintptr_t)ptr);

	memset(ptr, 0, min_size(excess(untouched, (uintptr_t)ptr), size));
	if (size > footer)
		memset(ptr + footer, 0, size - footer);
}

/* Carves as many of @most further blocks as the area has room for. */
static struct batch area_carve_batch(struct area *area, size_t need, size_t bin,
				     size_t most)
{
	struct object head, *last = &head;
	struct block *block;
	size_t count = 0;

	for (; count < most && (block = area_carve(area, need, BLOCK_ALIGN));
	     count++) {
		area_note_block(area, block, bin);
		object_link(last, block_object(block));
		last = block_object(block);
	}
	object_link(last, NULL);
	return (struct batch){ object_next(&head), count };
}

static inline struct area *current_try_lock(size_t need)
{
	if (current.bytes_left < need ||
	    page_is_anothers(map_page(current.page)))
		return NULL;
	return area_try_lock(current.page);
}

void *area_alloc(const struct request *request, size_t bin, struct batch *more)
{
	size_t need = need_for(request->size);
	struct area *area = current_try_lock(need);
	struct block *block = NULL;
	uintptr_t untouched, end;
	struct object *object;

	if (likely(area))
		block = area_carve(area, need, request->align);
	if (!block) {
		if (area)
			area_unlock(area);
		block = area_search(need, request, PASSES_MOST);
		if (!block)
			return NULL;
		area = (struct area *)current.page;
		current.bytes_left = STAY_BYTES;
	}
	page_set_user(area->record);
	untouched = area->untouched;
	end = (uintptr_t)area + area->size;
	area_note_block(area, block, bin);
	if (more)
		*more = area_carve_batch(area, need, bin, more->count);
	current.bytes_left =
		excess(current.bytes_left, need * (more ? more->count + 1 : 1));
	area_leave(area);
	object = object_unmark(block_object(block));
	if (request->zeroed)
		clear_touched((char *)object, request->size, untouched, end);
	backlog_help();
	return object;
}

/* Freeing and resizing */

static inline uintptr_t area_of(const void *ptr, uint64_t tag)
{
	return round_down((uintptr_t)ptr, PAGE_BYTES) -
	       tag_pages_back(tag) * PAGE_BYTES;
}

static NOINLINE void area_queue_free(uintptr_t page, struct object *object)
{
	deferred_push(&map_page(page)->area_queue, block_of(object));
	set_add(SET_BACKLOG, page);
}

static inline uint64_t tag_of_cached(const struct object *object)
{
	if (unlikely(tag_get(object) >= TAG_LIMIT))
		tlsf_report_misuse(TLSF_BAD_HEADER, object, 0);
	return tag_get(object);
}

/* The look may take system calls, so it comes before the lock. */
static inline struct area *area_enter_to_free(uintptr_t page,
					      const struct object *object)
{
	size_t size = block_user_size(block_of(object));

	if (size > DENSE_BLOCK_MAX && size < AREA_BYTES_MAX)
		huge_note_freed(range_at((uintptr_t)object, size));
	return area_try_lock(page);
}

static inline void area_put_back(struct area *area, uintptr_t page,
				 struct object *object)
{
	object_bury(object);
	if (likely(area))
		pool_free(&area->pool, block_of(object));
	else
		area_queue_free(page, object);
}

static inline void area_leave_after_free(struct area *area)
{
	if (likely(area))
		area_leave(area);
	backlog_help();
}

struct batch area_free_some(struct batch batch)
{
	struct object *first = batch.first;
	uintptr_t page = area_of(first, tag_of_cached(first));
	struct area *area = area_enter_to_free(page, first);

	for (size_t done = 1;; done++) {
		struct object *object = batch.first;

		batch.first = object_next(object);
		area_put_back(area, page, object);
		if (!--batch.count || done == NEIGHBOURS_MOST || !area ||
		    ((uintptr_t)batch.first ^ (uintptr_t)first) >= PAGE_BYTES)
			break;
		tag_of_cached(batch.first);
	}
	area_leave_after_free(area);
	return batch;
}

void area_free(struct object *object)
{
	uintptr_t page = area_of(object, tag_get(object));
	struct area *area = area_enter_to_free(page, object);

	area_put_back(area, page, object);
	area_leave_after_free(area);
}

bool area_resize(void *ptr, uint64_t tag, size_t size, size_t bin)
{
	struct area *area = area_try_lock(area_of(ptr, tag));
	bool resized;

	if (!area)
		return false;
	resized = pool_resize(&area->pool, block_of(ptr), need_for(size));
	if (resized)
		area_note_block(area, block_of(ptr), bin);
	area_leave(area);
	return resized;
}
