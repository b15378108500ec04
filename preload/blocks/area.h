/* SPDX-License-Identifier: MIT */
/*
 * An area is a run that holds a small TLSF pool. It is never joined or cut, and
 * goes back whole when it is empty. Its lock is only ever tried (P1), so a
 * preempted thread keeps one area from the others.
 *
 *   | struct area, with the lists | block | block | ...       | end marker |
 *
 * A1  An area is in the set of one grade: that of its largest free block, or
 *     the grade below after a request that this block was too small for.
 * A2  At most one empty area is kept, so that a lone block can come and go.
 */
#ifndef PRELOAD_AREA_H
#define PRELOAD_AREA_H

#include "bins.h"
#include "verify.h"

/* The largest block, with what its alignment may waste. */
#define AREA_BLOCK_MAX (128 * KIB)
#define AREA_BYTES_MAX (512 * KIB)

/* What class_of() gives for AREA_BYTES_MAX. */
#define AREA_CLASSES                                                      \
	((__builtin_ctz(AREA_BYTES_MAX / CLASS_GRAIN) - CLASS_BITS + 1) * \
	 CLASS_STEPS)

_Static_assert(AREA_BYTES_MAX / PAGE_BYTES << TAG_BIN_BITS <= TAG_LIMIT,
	       "a tag leads back to the start of any area");

struct area {
	struct pool pool;
	struct page *record; /* Has the lock, which must outlast the pages. */
	size_t size;
	size_t grade;
	size_t high; /* The most in use since it was last purged. */
	bool is_sparse;
	bool is_thinned;     /* In SET_THINNED_AREAS. */
	uintptr_t untouched; /* From here on, free space is zeros. */
	struct block *heads[AREA_CLASSES];
};

enum area_lock {
	AREA_NONE,
	AREA_BUSY,
	AREA_IDLE,
	AREA_EMPTY /* Idle, and has no blocks. */
};

static inline struct block *area_first_block(const struct area *area)
{
	return block_of((void *)round_up(
		(uintptr_t)(area + 1) + BLOCK_HEADER + TAG_SIZE, BLOCK_ALIGN));
}

/* Four grades to each power of two. The last holds any request. */
#define GRADES 50

static inline size_t grade_of(size_t size)
{
	size_t power = highest_bit(size | 32);

	return min_size((power - 5) * 4 + (size >> (power - 2)) % 4,
			GRADES - 1);
}

static inline size_t pool_span(const struct pool *pool)
{
	return ((const struct area *)pool)->size;
}

static inline struct area *area_try_lock(uintptr_t page)
{
	shared_t *lock = &map_page(page)->area_lock;
	uint64_t seen = shared_load(lock);

	return seen >= AREA_IDLE && shared_swap(lock, seen, AREA_BUSY) ?
		       (struct area *)page :
		       NULL;
}

static inline void area_unlock(struct area *area)
{
	__atomic_store_n(&area->record->area_lock,
			 area->pool.blocks ? AREA_IDLE : AREA_EMPTY,
			 __ATOMIC_RELEASE);
}

/*
 * A new, locked area for blocks of @need, as large as suits the heap. NULL if
 * there are no pages even for one such block.
 */
struct area *area_create(size_t need, bool crowded, bool zeroed);

void area_set_grade(struct area *area, size_t grade);

/* Unlocks an area whose blocks have changed. It may go, if it has none. */
void area_leave(struct area *area);

void area_give_up_empty(void);

/*
 * Calls @visit for each block of the area that starts at @page, if one does and
 * it is not busy, as far as the headers are whole.
 */
size_t area_walk(uintptr_t page,
		 void (*visit)(struct block *block, void *context),
		 void *context);

/*
 * Likewise purges its free blocks of at least @least bytes. True if any went.
 */
bool area_purge(uintptr_t page, size_t least);

#endif
