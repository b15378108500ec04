// SPDX-License-Identifier: MIT
/* Growing a pool through its hook. Only a program that sets one links this. */
#include "core/core.h"
#include "internal/hooks.h"
#include "internal/table.h"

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

static bool pool_extend(const struct call *call, size_t request, size_t align)
{
	const struct hooks *hooks = call->hooks;
	size_t size;
	struct recorded_request *paused = NULL;
	void *memory;

	if (align >= BLOCK_LIMIT || request > REQUEST_MAX - align_slack(align))
		return false;
	size = area_size_for(call->pool, request, align);
	if (size >= BLOCK_LIMIT)
		return false;
	watch_unmute();
	if (TLSF_TRACE)
		paused = tlsf_trace_pause();
	memory = hooks->grow(&size, hooks->grow_context);
	if (TLSF_TRACE)
		tlsf_trace_resume(paused);
	watch_mute();
	return tlsf_area_add(call->pool, memory, size, hooks->grow_maps) !=
	       (size_t)-1;
}

EXPORT int tlsf_pool_set_grow(void *pool,
			      void *(*grow)(size_t *size, void *context),
			      void *context)
{
	struct hooks *hooks = tlsf_hooks_edit(pool);

	if (!hooks)
		return -1;
	hooks->extend = grow ? pool_extend : NULL;
	hooks->grow = grow;
	hooks->grow_context = context;
	hooks->grow_maps = false;
	return 0;
}
