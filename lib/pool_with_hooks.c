// SPDX-License-Identifier: MIT
/* The long way round: requests to a pool that has hooks, and deferred frees. */
#include "internal/serve.h"

/* Frees a block from the queue. Reports one that was queued twice. */
static bool hooked_reclaim(struct call *call, struct block *block)
{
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

NOINLINE size_t tlsf_reclaim(struct call *call, size_t most)
{
	struct block **queue = &call->pool->sentinel.next;
	size_t freed = 0;

	while (freed < most && deferred_pending(queue)) {
		struct block *block = deferred_pop(queue);

		if (block && call->hooks->ops->reclaim(call, block))
			freed++;
		else if (most <= RECLAIMS_PER_CALL)
			break;
	}
	return freed;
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
	if (!block && call_grow(&call, request, align))
		block = pool_alloc_again(call.pool, request, align);
	return block;
}

static FLATTENED void *hooked_alloc(void *handle, size_t size, size_t align,
				    const struct entrance *entrance)
{
	struct call call = call_begin(handle, entrance);

	return serve_alloc(&call, size, align,
			   entrance_owner(entrance, handle));
}

static FLATTENED void hooked_free(void *handle, void *ptr,
				  const struct entrance *entrance)
{
	struct call call = call_begin(handle, entrance);

	serve_free(&call, ptr);
}

static void *hooked_realloc(void *handle, void *ptr, size_t size, size_t align,
			    const struct entrance *entrance)
{
	struct call call = call_begin(handle, entrance);

	return serve_realloc(&call, ptr, size, align,
			     entrance_owner(entrance, handle));
}

static void hooked_defer(void *handle, void *ptr)
{
	struct pool *pool = pool_of(handle);
	struct block *block = ptr;

	/* A mark may be data, or an earlier pool's, so reclaiming judges. */
	if (!block_is_used(block)) {
		tlsf_misuse_report(pool, TLSF_DOUBLE_FREE, ptr, 0);
		return;
	}
	if (!pool_hooks(pool)) {
		pool_claim(pool);
		pointer_swap(&pool->hooks, NULL, &tlsf_no_hooks);
	}
	if (!pool_needs_ops(pool))
		pool_require_ops(pool);
	block->pprev = deferred_mark(block);
	deferred_push(&pool->sentinel.next, block);
}

const struct pool_ops tlsf_hooked_ops = {
	.alloc = hooked_alloc,
	.free = hooked_free,
	.realloc = hooked_realloc,
	.defer = hooked_defer,
	.reclaim = hooked_reclaim,
};

const struct hooks tlsf_no_hooks = { .ops = &tlsf_hooked_ops,
				     .is_shared = true };

EXPORT void tlsf_pool_free_deferred(void *pool, void *ptr)
{
	const struct hooks *hooks = pool_hooks(pool_of(pool));

	if (TLSF_TRACE && ptr)
		tlsf_trace_note(RECORD_FREE_DEFERRED, pool, ptr, 0);
	if (ptr)
		(hooks ? hooks->ops : &tlsf_hooked_ops)->defer(pool, ptr);
}

EXPORT size_t tlsf_pool_reclaim(void *pool, size_t most)
{
	struct call call = call_enter(pool);
	size_t freed = call.hooks ? tlsf_reclaim(&call, most) : 0;

	call_leave(&call);
	if (TLSF_TRACE && freed)
		tlsf_trace_note(RECORD_RECLAIM, pool, NULL, freed);
	return freed;
}
