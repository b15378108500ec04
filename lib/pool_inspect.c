// SPDX-License-Identifier: MIT
/* Statistics, and walking and printing the blocks. */
#include "internal/serve.h"
#include "internal/table.h"

EXPORT void tlsf_pool_stats(void *handle, struct tlsf_stats *stats)
{
	struct call call = call_enter(handle);

	*stats = pool_stats(call.pool);
	call_leave(&call);
}

EXPORT size_t get_used_size(void *pool)
{
	struct tlsf_stats stats;

	tlsf_pool_stats(pool, &stats);
	return stats.used;
}

EXPORT size_t get_max_size(void *pool)
{
	struct tlsf_stats stats;

	tlsf_pool_stats(pool, &stats);
	return stats.peak;
}

EXPORT void tlsf_pool_reset_peak(void *pool)
{
	struct call call = call_enter(pool);

	call.pool->peak = call.pool->used;
	call_leave(&call);
}

EXPORT size_t tlsf_pool_largest(void *pool)
{
	struct call call = call_enter(pool);
	size_t largest;

	call_flush(&call);
	largest = pool_largest_request(call.pool);
	call_leave(&call);
	return largest;
}

static bool block_is_internal(const struct call *call,
			      const struct block *block)
{
	return block == table_block(call->pool) ||
	       (const void *)block == call->hooks;
}

int tlsf_walk(void *pool, const struct entrance *entrance,
	      int (*visit)(void *ptr, size_t size, int used, void *context),
	      void *context)
{
	struct call call = call_enter_by(pool, entrance);
	struct block *block, *next;
	struct area *area;
	struct view view;
	int result = 0;

	/* So that the map under Memcheck is what it is elsewhere. */
	if (!hooks_are_checked(call.hooks))
		call_flush(&call);
	for_each_area(area, call.pool) {
		/* Walkers for Conte's TLSF free the block they are shown. */
		for (block = area_first_block(call.pool, area);
		     block != area_marker(area); block = next) {
			next = block_next(block);
			if (block_is_internal(&call, block))
				continue;
			block_view(call.pool, block, &view);
			watch_unmute();
			result = visit(view.ptr, view.size, view.used, context);
			watch_mute();
			if (result)
				goto out;
		}
	}
out:
	call_leave(&call);
	return result;
}

EXPORT int tlsf_pool_walk(void *pool,
			  int (*visit)(void *ptr, size_t size, int used,
				       void *context),
			  void *context)
{
	return tlsf_walk(pool, NULL, visit, context);
}

struct printer {
	int (*print)(const char *format, ...);
};

/* Sizes go as unsigned long, since small C libraries lack %zu. */
static int block_print(void *ptr, size_t size, int used, void *context)
{
	const struct printer *printer = context;

	printer->print("  %p %s %lu\n", ptr, used ? "used" : "free",
		       (unsigned long)size);
	return 0;
}

EXPORT void tlsf_pool_print(void *pool, int (*print)(const char *format, ...))
{
	struct printer printer = { print };
	struct tlsf_stats stats;

	/* Outside the lock: a first printf may allocate from this pool. */
	tlsf_pool_stats(pool, &stats);
	print("pool %p: capacity %lu, used %lu, peak %lu, free %lu, blocks %lu, failures %lu\n",
	      pool, (unsigned long)stats.capacity, (unsigned long)stats.used,
	      (unsigned long)stats.peak, (unsigned long)stats.free,
	      (unsigned long)stats.blocks, (unsigned long)stats.failures);
	tlsf_pool_walk(pool, block_print, &printer);
}
