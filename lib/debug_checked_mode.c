// SPDX-License-Identifier: MIT
/*
 * Checked pools. Every block is guarded (guards.h), and the core is let near no
 * header or link that has not been tested. When a test fails, the checker looks
 * for the cause: damage in one block is usually an overrun of another.
 *
 * Blocks in quarantine are in use to the core, but free in the statistics.
 */
#include "internal/asan.h"
#include "internal/invariants.h"
#include "internal/serve.h"
#include "internal/table.h"

static struct quarantine *quarantine_of(const struct call *call)
{
	return &((struct hooks *)call->hooks)->quarantine;
}

/* Reports @fault, if it is one, or the damage behind it. */
static bool report(struct call *call, struct fault fault)
{
	struct fault cause;

	if (!fault.kind)
		return false;
	if ((fault.kind == TLSF_BAD_HEADER || fault.kind == TLSF_BAD_LINK) &&
	    tlsf_pool_examine(call->pool, &cause) &&
	    (cause.kind == TLSF_OVERRUN || cause.kind == TLSF_WRITE_AFTER_FREE))
		fault = cause;
	call_report(call, fault);
	return true;
}

static bool link_is_sound(const struct pool *pool, struct block *block)
{
	const struct block *next = block->next;
	struct block **pprev = block->pprev;
	bool is_head = pprev >= &pool->heads[CLASS_FIRST] &&
		       pprev < &pool->heads[pool->classes] &&
		       !((uintptr_t)pprev % WORD);

	if (next != &pool->sentinel &&
	    (!tlsf_area_of_block(pool, next) || next->pprev != &block->next))
		return false;
	return (is_head || tlsf_area_of_block(pool, (struct block *)pprev)) &&
	       *pprev == block;
}

/* Whether the core may use @block, which can be any address. */
static enum tlsf_misuse block_damage(const struct pool *pool,
				     struct block *block)
{
	const struct area *area = tlsf_area_of_block(pool, block);

	if (!area || !area_fits_block(area, block) ||
	    block_prev_is_free(block_next(block)) == block_is_used(block))
		return TLSF_BAD_HEADER;
	if (block_is_used(block))
		return 0;
	if (*block_prev_footer(block_next(block)) != block_word(block))
		return TLSF_BAD_HEADER;
	return block == pool->rest || link_is_sound(pool, block) ?
		       0 :
		       TLSF_BAD_LINK;
}

static struct fault block_fault(const struct pool *pool, struct block *block)
{
	return (struct fault){ block_damage(pool, block), block, 0 };
}

/* The same for a carrier and the free blocks that it would merge with. */
static struct fault carrier_fault(const struct pool *pool,
				  struct block *carrier)
{
	struct fault fault = block_fault(pool, carrier);

	if (!fault.kind && !block_is_used(carrier))
		fault.kind = TLSF_BAD_HEADER;
	if (!fault.kind && !block_is_used(block_next(carrier)))
		fault = block_fault(pool, block_next(carrier));
	if (!fault.kind && block_prev_is_free(carrier)) {
		fault = block_fault(pool, block_prev(carrier));
		if (!fault.kind && block_next(block_prev(carrier)) != carrier)
			fault.kind = TLSF_BAD_HEADER;
	}
	return fault;
}

static void evict_oldest(struct call *call)
{
	struct pool *pool = call->pool;
	struct fault fault, damage = { 0, NULL, 0 };
	void *carrier;

	fault = tlsf_quarantine_pop(quarantine_of(call), &carrier);
	if (carrier)
		damage = carrier_fault(pool, carrier);
	if (carrier && !damage.kind)
		pool_free_held(pool, carrier);
	report(call, fault.kind ? fault : damage);
}

static void checked_flush(struct call *call)
{
	while (quarantine_of(call)->oldest)
		evict_oldest(call);
}

static void hold(struct call *call, const struct guarded *block)
{
	struct quarantine *quarantine = quarantine_of(call);
	size_t most = min_size(call->pool->capacity / 4, QUARANTINE_MOST);

	pool_hold(call->pool, block->carrier);
	report(call, tlsf_quarantine_push(quarantine, block));
	while (quarantine_exceeds(quarantine, most))
		evict_oldest(call);
}

static bool checked_reclaim(struct call *call, struct block *node)
{
	struct guarded block = tlsf_guard_read(guard_of_node(node));

	if (block.state == GUARD_FREED) {
		hold(call, &block);
		return true;
	}
	__atomic_store_n(&call->pool->sentinel.next, NULL, __ATOMIC_RELAXED);
	report(call, (struct fault){ TLSF_BAD_HEADER, block.ptr, 0 });
	return false;
}

/*
 * Takes the lock. Returns false if the table of lists is damaged: it is what an
 * overrun of an area's last block runs into.
 */
static bool checked_begin(struct call *call, void *handle,
			  const struct entrance *entrance)
{
	*call = call_begin(handle, entrance);
	if (report(call, block_fault(call->pool, table_block(call->pool))))
		return false;
	report(call, tlsf_quarantine_glance(quarantine_of(call)));
	tlsf_reclaim(call, RECLAIMS_PER_CALL);
	return true;
}

/* The block that would serve @need. Growing spares the quarantine. */
static struct block *make_room(struct call *call, size_t request)
{
	size_t need = block_size_for(request);

	if (!pool_find(call->pool, need)) {
		tlsf_reclaim(call, SIZE_MAX);
		call_grow(call, request, 0);
	}
	while (!pool_find(call->pool, need) && quarantine_of(call)->oldest)
		evict_oldest(call);

	/* At its limit, a pool grows only by giving up an empty area. */
	if (!pool_find(call->pool, need))
		call_grow(call, request, 0);
	return pool_find(call->pool, need);
}

/* Cuts a guarded block from @carrier, which is free and has been tested. */
static void *wrap(struct pool *pool, struct block *carrier, size_t size,
		  size_t align, void *owner)
{
	struct guarded block;

	pool_detach(pool, carrier);
	pool_carve(pool, carrier, block_free_size(carrier),
		   block_size_for(guard_request(size, align)));
	block = tlsf_guard_read(tlsf_guard_wrap(carrier, size, align, owner));

	/* Alignment may have left much of its end unused. */
	pool_resize(pool, carrier, block_size_for(guard_extent(&block, size)));
	return block.ptr;
}

static void *take(void *handle, size_t size, size_t align,
		  const struct entrance *entrance, void *owner)
{
	size_t request = guard_request(size, align);
	struct block *block = NULL;
	struct call call;
	bool sound = checked_begin(&call, handle, entrance);

	if (sound && request <= REQUEST_MAX)
		block = make_room(&call, request);
	if (!sound || (block && report(&call, block_fault(call.pool, block)))) {
		call_unlock(&call);
		return NULL;
	}
	block = block ? wrap(call.pool, block, size, align, owner) :
			pool_refuse(call.pool);
	return serve_finish(&call, block, size, NULL);
}

/* The owner's flag stands in for BLOCK_OWNED. */
static void *checked_alloc(void *handle, size_t size, size_t align,
			   const struct entrance *entrance)
{
	return take(handle, size, align, entrance,
		    block_at(pool_of(handle), entrance_owner(entrance, handle) ?
						      GUARD_OWNER_FLAG :
						      0));
}

/* Whether the carrier's header has the size that was cut for @block. */
static bool carrier_suits(const struct guarded *block)
{
	size_t need = block_size_for(guard_extent(block, block->size));

	return block_size(block->carrier) - need < BLOCK_MIN;
}

/* With no record, @ptr is a bad pointer, unless the pool is damaged. */
static struct fault stranger_fault(const struct pool *pool, void *ptr)
{
	struct fault cause;

	return (struct fault){ tlsf_pool_examine(pool, &cause) ?
				       TLSF_BAD_HEADER :
				       TLSF_BAD_POINTER,
			       ptr, 0 };
}

/* Reads the live block at @ptr into @block, or says what is wrong with it. */
static struct fault admit(const struct pool *pool, void *ptr,
			  enum tlsf_misuse freed, struct guarded *block)
{
	struct fault fault = { TLSF_BAD_POINTER, ptr, 0 };

	if (!tlsf_area_of_block(pool, block_at(ptr, -GUARD_FRONT)) ||
	    !tlsf_area_of_block(pool, ptr))
		return fault;
	*block = tlsf_guard_read(ptr);
	if (block->state == GUARD_NONE)
		return stranger_fault(pool, ptr);
	fault = tlsf_guard_admit(block, pool, freed);
	if (fault.kind)
		return fault;
	if (block_damage(pool, block->carrier) || !carrier_suits(block))
		fault.kind = TLSF_BAD_HEADER;
	return fault;
}

static void checked_free(void *handle, void *ptr,
			 const struct entrance *entrance)
{
	struct guarded block;
	struct call call;

	if (checked_begin(&call, handle, entrance) &&
	    !report(&call, admit(call.pool, ptr, TLSF_DOUBLE_FREE, &block))) {
		tlsf_guard_retire(&block);
		hold(&call, &block);
	}
	call_unlock(&call);
}

static bool resize_in_place(struct pool *pool, const struct guarded *block,
			    size_t size)
{
	size_t extent = guard_extent(block, size);
	bool resized;

	if (extent > REQUEST_MAX)
		return false;
	asan_show(block->ptr, block->size + GUARD_REAR);
	resized = pool_resize(pool, block->carrier, block_size_for(extent));
	tlsf_guard_resize(block, resized ? size : block->size);
	return resized;
}

/* Lets the quarantine go if only the memory after @block can serve @size. */
static void clear_the_way(struct call *call, size_t size, size_t align)
{
	size_t request = guard_request(size, align);

	if (request <= REQUEST_MAX && !call->hooks->grow &&
	    !pool_find(call->pool, block_size_for(request)))
		checked_flush(call);
}

static void *checked_realloc(void *handle, void *ptr, size_t size, size_t align,
			     const struct entrance *entrance)
{
	struct guarded block;
	struct call call;
	void *moved = NULL;
	bool live = checked_begin(&call, handle, entrance) &&
		    !report(&call, admit(call.pool, ptr,
					 TLSF_REALLOC_AFTER_FREE, &block));

	if (live && size > block.size)
		clear_the_way(&call, size, align);
	live = live && !report(&call, carrier_fault(call.pool, block.carrier));
	if (live && is_aligned(ptr, align) &&
	    resize_in_place(call.pool, &block, size))
		moved = ptr;
	call_unlock(&call);
	if (!live || moved)
		return moved;

	moved = take(handle, size, align, entrance, block.link);
	if (moved) {
		memcpy(moved, ptr, min_size(size, block.size));
		checked_free(handle, ptr, entrance);
	}
	return moved;
}

/* Without the lock the areas cannot be searched, so the record must do. */
static void checked_defer(void *handle, void *ptr)
{
	struct pool *pool = pool_of(handle);
	struct guarded block = { .ptr = ptr };
	struct fault fault = { TLSF_BAD_POINTER, ptr, 0 };

	if (!((uintptr_t)ptr % BLOCK_ALIGN))
		block = tlsf_guard_read(ptr);
	if (block.state != GUARD_NONE)
		fault = tlsf_guard_admit(&block, pool, TLSF_DOUBLE_FREE);
	if (fault.kind) {
		tlsf_misuse_report(pool, fault.kind, ptr, fault.size);
		return;
	}
	tlsf_guard_retire(&block);
	asan_show(guard_node(ptr), WORD);
	deferred_push(&pool->sentinel.next, guard_node(ptr));
}

static struct fault checked_view(const struct pool *pool, struct block *carrier,
				 struct view *view)
{
	struct guarded block =
		tlsf_guard_read_carrier(carrier, block_usable(carrier));

	(void)pool;
	view->ptr = block.ptr;
	view->size = block.size;
	view->used = block.state < GUARD_HELD;
	if (block.carrier && !carrier_suits(&block))
		return (struct fault){ TLSF_BAD_HEADER, block.ptr, block.size };
	return tlsf_guard_verify(&block);
}

/* The last chance to find a fault. The caller may then reuse the memory. */
static void checked_destroy(void *handle)
{
	struct call call = call_begin(handle, &default_entrance);
	struct fault fault;
	struct area *area;

	if (tlsf_pool_examine(call.pool, &fault)) {
		call_report(&call, fault);
	} else if (TLSF_ASAN) {
		for_each_area(area, call.pool)
			asan_show((void *)area->start,
				  area_end(area) - area->start);
	}
	call_unlock(&call);
}

static bool pool_holds(void *handle, void *ptr)
{
	struct call call = call_begin(handle, &default_entrance);
	bool holds = tlsf_area_of_block(call.pool, ptr);

	call_unlock(&call);
	return holds;
}

/* Whether what looks like an owned block leads to a pool. */
static bool owner_is_sound(const struct block *block)
{
	const struct pool *pool;

	if (block_size(block) % BLOCK_ALIGN ||
	    !platform_is_mapped(block_prev_footer(block_next(block))))
		return false;
	pool = pool_of(block_owner(block));
	return pool && platform_is_mapped(pool) &&
	       platform_is_mapped(&pool->areas) &&
	       pool->seal == pool_seal(pool);
}

/* Trusts a header only where a checked default pool cannot judge @ptr. */
static void *checked_handle_of(void *ptr, void *current, enum tlsf_misuse freed)
{
	bool judges =
		current && hooks_are_checked(pool_hooks(pool_of(current)));
	struct guarded block;

	if ((uintptr_t)ptr % BLOCK_ALIGN)
		return current;
	block = tlsf_guard_read(ptr);
	if (block.state == GUARD_LIVE && block.link != guard_owner(&block))
		return guard_owner(&block);
	if (block.state == GUARD_LIVE || (judges && pool_holds(current, ptr)))
		return current;
	if (block.state != GUARD_NONE || (!current && !block_is_used(ptr)))
		platform_misuse(freed, ptr, block.size);
	if (block_is_used(ptr) && block_is_owned(ptr) &&
	    (!judges || owner_is_sound(ptr)))
		return block_owner(ptr);
	return current;
}

static size_t checked_usable(void *ptr)
{
	struct guarded block = tlsf_guard_read(ptr);

	if (block.state == GUARD_NONE)
		return block_is_used(ptr) ? block_usable(ptr) : 0;
	return block.state == GUARD_LIVE ? block.size : 0;
}

const struct pool_ops tlsf_checked_ops = {
	.alloc = checked_alloc,
	.free = checked_free,
	.realloc = checked_realloc,
	.defer = checked_defer,
	.reclaim = checked_reclaim,
	.flush = checked_flush,
	.view = checked_view,
	.destroy = checked_destroy,
	.handle_of = checked_handle_of,
	.usable = checked_usable,
};

EXPORT int tlsf_pool_set_checked(void *handle)
{
	struct pool *pool = pool_of(handle);
	struct hooks *hooks;
	struct call call;

	if (hooks_are_checked(pool_hooks(pool)))
		return 0;
	if (pool->blocks)
		return -1;
	call = call_enter(handle);
	call_flush(&call);
	call_leave(&call);
	hooks = tlsf_hooks_edit(handle);
	if (!hooks)
		return -1;
	hooks->is_checked = true;
	pool_require_ops(pool);
	if (!watching()) {
		hooks->ops = &tlsf_checked_ops;
		__atomic_store_n(&tlsf_judging_ops, hooks->ops,
				 __ATOMIC_RELAXED);
	}
	hooks->seal = hooks_content_seal(hooks);
	return 0;
}
