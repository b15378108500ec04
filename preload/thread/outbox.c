// SPDX-License-Identifier: MIT
/* Collects the blocks that owners have posted, and frees them. */
#include "outbox.h"

#include "spill.h"

/* One call frees no more than this, to keep it short. */
#define COLLECTED_MOST 4

bool outboxes_have_blocks __attribute__((aligned(CACHE_LINE)));

static struct outbox *outboxes;

void outbox_open(struct outbox *outbox)
{
	outbox->older = outboxes;
	__atomic_store_n(&outboxes, outbox, __ATOMIC_RELEASE);
}

static struct outbox *outbox_first(void)
{
	return __atomic_load_n(&outboxes, __ATOMIC_ACQUIRE);
}

static size_t outbox_posted(const struct outbox *outbox)
{
	return __atomic_load_n(&outbox->posted, __ATOMIC_ACQUIRE);
}

/* Makes @ptr a live block again, and returns the one posted before it. */
static void *unpost(void *ptr)
{
	struct page *record;
	void *next;

	if (map_kind((uintptr_t)ptr) < KIND_RUN) {
		next = object_next(ptr);
		object_unmark(ptr);
		return next;
	}
	record = map_page((uintptr_t)ptr);
	record->posted = false;
	return peek(record->next_posted);
}

/* The front belongs to the count only if that is the same afterwards. */
static void outbox_look(struct outbox *outbox)
{
	size_t posted;

	do {
		posted = outbox_posted(outbox);
		outbox->next = __atomic_load_n(&outbox->newest[posted % 2],
					       __ATOMIC_ACQUIRE);
	} while (posted != outbox_posted(outbox));
	poke(outbox->left, posted - outbox->seen);
	poke(outbox->seen, posted);
}

/* NULL if it has none, or is busy. */
static void *outbox_take(struct outbox *outbox)
{
	void *ptr = NULL;

	if (__atomic_exchange_n(&outbox->busy, true, __ATOMIC_ACQUIRE))
		return NULL;
	if (!outbox->left)
		outbox_look(outbox);
	if (outbox->left) {
		ptr = outbox->next;
		outbox->next = unpost(ptr);
		poke(outbox->left, outbox->left - 1);
	}
	__atomic_store_n(&outbox->busy, false, __ATOMIC_RELEASE);
	return ptr;
}

static bool outbox_has_blocks(const struct outbox *outbox)
{
	return peek(outbox->left) ||
	       peek(outbox->seen) != outbox_posted(outbox);
}

/*
 * Frees up to @most blocks, and returns how many more it could have freed. The
 * hint is cleared first, so that one which an owner gives meanwhile stays.
 */
static size_t outboxes_collect(size_t most)
{
	(void)__atomic_exchange_n(&outboxes_have_blocks, false,
				  __ATOMIC_ACQ_REL);
	for (struct outbox *outbox = outbox_first(); outbox;
	     outbox = outbox->older) {
		void *ptr;

		for (; most && outbox_has_blocks(outbox) &&
		       (ptr = outbox_take(outbox));
		     most--) {
			struct found found = block_find(ptr, TLSF_DOUBLE_FREE);

			spill_any(ptr, thread_cache(), &found);
		}
		if (outbox_has_blocks(outbox))
			poke(outboxes_have_blocks, true);
	}
	return most;
}

/*
 * One slow call can fill a cache for many fast ones, so a few blocks for each
 * would not keep up with an owner that frees all that this thread allocates.
 * Therefore a thread that has left some behind makes only slow calls for now.
 */
void outboxes_collect_some(void)
{
	bool was_collecting = this_thread.is_collecting;

	this_thread.is_collecting = !outboxes_collect(COLLECTED_MOST);
	if (this_thread.is_collecting)
		thread_hide_cache();
	else if (was_collecting)
		thread_show_cache();
}

/* Blocks that are posted meanwhile could keep this going, so those may stay. */
void outboxes_collect_all(void)
{
	size_t count = 0;

	for (struct outbox *outbox = outbox_first(); outbox;
	     outbox = outbox->older) {
		size_t taken = peek(outbox->seen) - peek(outbox->left);

		count += outbox_posted(outbox) - taken;
	}
	if (count)
		outboxes_collect(count);
}

/* What the lost collector had seen is given up, as it may be half changed. */
void outboxes_recover(void)
{
	for (struct outbox *outbox = outboxes; outbox; outbox = outbox->older) {
		if (outbox->busy) {
			outbox->seen = outbox->posted;
			outbox->left = 0;
			outbox->busy = false;
		}
	}
	if (outboxes)
		outboxes_have_blocks = true;
}
