// SPDX-License-Identifier: MIT
/* Serves an owner beyond its pool, and measures how large that should be. */
#include "outgrown.h"

#include <string.h>

#include "blocks/sweep.h"
#include "monitor.h"
#include "owners.h"
#include "resize.h"
#include "shared_heap.h"
#include "thread/owner.h"
#include "thread/spill.h"
#include "thread_stats.h"

/* More than a block's header, its rounding and the gap before it can take. */
#define BLOCK_EXTRA (4 * BLOCK_MIN)

/*
 * A new block, or one to replace @old, of which @usable bytes are to be kept.
 */
struct call {
	struct own_pool *own;
	struct request request;
	void *old;
	size_t usable;
	bool old_is_own;
	struct block *end; /* Of the pool, before the call. */
};

/* To go on measuring would take page faults, which a reserve rules out. */
static bool uses_shared_heap(const struct own_pool *own)
{
	return settings.check || (!own->is_promised && peek(settings.reserve));
}

static void *shared_serve(void *old, const struct request *request)
{
	return old ? shared_heap_try_resize(old, request->size) :
		     shared_heap_try(request);
}

static void *pool_serve(const struct call *call)
{
	if (call->old_is_own)
		return own_resize(call->own, call->old, call->request.size);
	return own_alloc_any(call->own, call->request.size,
			     call->request.align);
}

/* Gives the block that pool_serve() returned its contents. */
static void *pool_deliver(const struct call *call, void *ptr)
{
	struct found found;

	if (call->request.zeroed)
		memset(ptr, 0,
		       own_dirty_bytes(call->end, ptr, call->request.size));
	if (!call->old || call->old == ptr)
		return ptr;
	memcpy(ptr, call->old, min_size(call->usable, call->request.size));
	if (call->old_is_own) {
		own_free(call->own, call->old);
	} else {
		found = block_find(call->old, TLSF_REALLOC_AFTER_FREE);
		spill_any(call->old, thread_cache(), &found);
	}
	return ptr;
}

static void *old_twin(const struct call *call)
{
	return call->old_is_own ? own_twin(call->old) : NULL;
}

static void *deliver_with_twin(const struct call *call, void *ptr)
{
	void *twin = shared_serve(old_twin(call), &call->request);

	if (!twin) {
		if (ptr != call->old)
			own_free(call->own, ptr);
		return NULL;
	}
	own_set_twin(ptr, twin);
	return pool_deliver(call, ptr);
}

/* The bound is lost anyway, so the whole inbox is freed for another try. */
static void *serve_without_growing(const struct call *call)
{
	struct thread_stats *stats = thread_owner()->stats;
	void *ptr;

	own_take_in_all(call->own);
	ptr = old_twin(call) ? NULL : pool_serve(call);
	ptr = ptr ? pool_deliver(call, ptr) :
		    shared_serve(call->old, &call->request);
	if (ptr && stats)
		stats->unmeasured += call->request.size + call->request.align;
	return ptr;
}

static bool pool_grow_for(const struct call *call)
{
	size_t size = call->request.size, align = call->request.align;

	if (size > OWN_SIZE_MAX || align > OWN_SIZE_MAX ||
	    !own_grow(call->own, size + align + BLOCK_EXTRA))
		return false;
	call->own->is_watched = true;
	return true;
}

/* A pool that is not watched has been tried already, by the bounded call. */
static void *serve(const struct call *call)
{
	struct own_pool *own = call->own;
	void *ptr = NULL;

	if (own->is_watched) {
		own_take_in(own);
		ptr = pool_serve(call);
	}
	if (ptr && own_covers(own, ptr) && !old_twin(call))
		return pool_deliver(call, ptr);
	if (own->is_promised)
		breach_note(TLSF_BREACH_THREAD_RESERVE);
	if (!ptr && pool_grow_for(call))
		ptr = pool_serve(call);
	return ptr ? deliver_with_twin(call, ptr) : serve_without_growing(call);
}

/* The breach hook comes last, since it may give the thread another pool. */
static void *finish(struct own_pool *own, void *ptr, size_t size)
{
	struct thread_stats *stats = thread_owner()->stats;

	if (stats) {
		thread_stats_note(stats, own);
		thread_stats_update(stats,
				    breach_noted == TLSF_BREACH_THREAD_RESERVE);
	}
	if (own->slumber)
		owner_note_dormant_call(own, size);
	sweep_after_alloc();
	monitor_look(ptr, size);
	return ptr;
}

void *outgrown_alloc(struct own_pool *own, size_t size, size_t align,
		     bool zeroed)
{
	struct call call = {
		.own = own,
		.request = { .size = size, .align = align, .zeroed = zeroed },
		.end = own->end,
	};
	void *ptr;

	if (uses_shared_heap(own))
		return finish(own, shared_heap_try(&call.request), size);
	ptr = serve(&call);
	own_catch_up(own);
	return finish(own, ptr, size);
}

void *outgrown_resize(struct own_pool *own, void *ptr, size_t size)
{
	struct call call = {
		.own = own,
		.request = { .size = size, .align = BLOCK_ALIGN },
		.old = ptr,
		.old_is_own = own_holds(own, ptr),
	};

	if (uses_shared_heap(own))
		return finish(own, shared_heap_try_resize(ptr, size), size);
	call.usable = block_find(ptr, TLSF_REALLOC_AFTER_FREE).usable;
	if (!call.old_is_own && size <= call.usable)
		return ptr;
	return finish(own, serve(&call), size);
}

void outgrown_free(struct own_pool *own, void *ptr)
{
	if (settings.check || !own_holds(own, ptr)) {
		shared_heap_free(ptr);
		return;
	}
	block_find(ptr, TLSF_DOUBLE_FREE);
	spill_twin(ptr, thread_cache());
	own_free(own, ptr);
	monitor_call(NULL, 0);
}
