// SPDX-License-Identifier: MIT
/* The long way round: requests to a pool that has hooks, and deferred frees. */
#include "internal/serve.h"
#include "internal/table.h"

/* Frees a block from the queue. Reports one that was queued twice. */
static bool reclaim(struct call *call, struct block *block)
{
	if (unlikely(hooks_checks(call->hooks))) {
		call->hooks->checks->reclaim(call, block);
		return true;
	}
	if (likely(block_is_used(block) &&
		   block->pprev == deferred_mark(block))) {
		block->pprev = NULL;
		pool_free(call->pool, block);
		return true;
	}
	__atomic_store_n(&call->pool->sentinel.next, NULL, __ATOMIC_RELAXED);
	call_report(call, (struct fault){ TLSF_DOUBLE_FREE, block, 0 });
	return false;
}

size_t tlsf_reclaim(struct call *call, size_t most)
{
	struct block **queue = &call->pool->sentinel.next;
	size_t freed = 0;

	while (freed < most && deferred_pending(queue)) {
		struct block *block = deferred_pop(queue);

		if (block && reclaim(call, block))
			freed++;
		else if (most <= RECLAIMS_PER_CALL)
			break;
	}
	return freed;
}

/* An area that serves the request, also if the table has to move into it. */
static size_t area_size_for(const struct pool *pool, size_t request,
			    size_t align)
{
	size_t size = block_size_for(request) + align_slack(align) +
		      AREA_OVERHEAD + BLOCK_MIN;
	/* Once joined to the other areas, it may span them all. */
	size_t half = min_size(size / 2 + pool->capacity / 2, BLOCK_LIMIT / 4);
	size_t classes = table_classes_for(4 * half);

	return size + table_block_size(max_size(classes, pool->classes));
}

bool tlsf_pool_grow(const struct call *call, size_t request, size_t align)
{
	const struct hooks *hooks = call->hooks;
	size_t size;
	void *memory;

	if (!hooks->grow || align >= BLOCK_LIMIT ||
	    request > REQUEST_MAX - align_slack(align))
		return false;
	size = area_size_for(call->pool, request, align);
	if (size >= BLOCK_LIMIT)
		return false;
	watch_unmute();
	memory = hooks->grow(&size, hooks->grow_context);
	watch_mute();
	return tlsf_area_add(call->pool, memory, size, hooks->grow_maps) !=
	       (size_t)-1;
}

/* The core counted the first try as a failure; only the last one is. */
static struct block *pool_alloc_again(struct pool *pool, size_t request,
				      size_t align)
{
	pool->failures--;
	return pool_alloc_any(pool, request, align);
}

COLD struct block *tlsf_alloc_harder(struct call call, size_t request,
				     size_t align)
{
	struct block *block = NULL;

	if (tlsf_reclaim(&call, SIZE_MAX))
		block = pool_alloc_again(call.pool, request, align);
	if (!block && tlsf_pool_grow(&call, request, align))
		block = pool_alloc_again(call.pool, request, align);
	return block;
}

static void *hooked_alloc(void *handle, size_t size, size_t align,
			  unsigned int flags)
{
	struct call call = call_begin(handle, flags);

	return serve_alloc(&call, size, align,
			   flags & CALL_DEFAULT ? handle : NULL);
}

static void hooked_free(void *handle, void *ptr, unsigned int flags)
{
	struct call call = call_begin(handle, flags);

	serve_free(&call, ptr);
}

static void *hooked_realloc(void *handle, void *ptr, size_t size, size_t align,
			    unsigned int flags)
{
	struct call call = call_begin(handle, flags);

	return serve_realloc(&call, ptr, size, align,
			     flags & CALL_DEFAULT ? handle : NULL);
}

static void hooked_defer(void *handle, void *ptr)
{
	struct pool *pool = pool_of(handle);
	struct block *block = ptr;

	/* A mark may be data, or an earlier pool's, so reclaim() judges. */
	if (!block_is_used(block)) {
		tlsf_misuse_report(pool, TLSF_DOUBLE_FREE, ptr, 0);
		return;
	}
	if (!pool_hooks(pool))
		pointer_swap(&pool->hooks, NULL, &tlsf_no_hooks);
	block->pprev = deferred_mark(block);
	deferred_push(&pool->sentinel.next, block);
}

static const struct pool_ops hooked_ops = {
	.alloc = hooked_alloc,
	.free = hooked_free,
	.realloc = hooked_realloc,
	.defer = hooked_defer,
};

const struct hooks tlsf_no_hooks = { .ops = &hooked_ops };

EXPORT void tlsf_pool_free_deferred(void *pool, void *ptr)
{
	const struct hooks *hooks = pool_hooks(pool_of(pool));

	if (ptr)
		(hooks ? hooks : &tlsf_no_hooks)->ops->defer(pool, ptr);
}

EXPORT size_t tlsf_pool_reclaim(void *pool, size_t most)
{
	struct call call = call_enter(pool);
	size_t freed = tlsf_reclaim(&call, most);

	call_leave(&call);
	return freed;
}
