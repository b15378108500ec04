// SPDX-License-Identifier: MIT
/* Setting a pool's hooks. */
#include "internal/hooks.h"

struct hooks *tlsf_hooks_edit(void *handle)
{
	struct pool *pool = pool_of(handle);
	struct hooks *hooks;

	if (hooks_are_own(pool->hooks))
		return (struct hooks *)pool->hooks;
	watch_mute();
	hooks = tlsf_no_hooks.ops->alloc(handle, sizeof(*hooks), 0, 0);
	watch_unmute();
	if (!hooks)
		return NULL;
	watch(hooks_made, hooks);
	*hooks = pool->hooks ? *pool->hooks : tlsf_no_hooks;
	hooks->seal = hooks_content_seal(hooks);
	pool->blocks--;
	pool->hooks = hooks;
	pool->hooks_seal = hooks_seal(hooks);
	return hooks;
}

EXPORT int tlsf_pool_set_lock(void *pool, unsigned long (*lock)(void *context),
			      void (*unlock)(void *context,
					     unsigned long state),
			      void *context)
{
	struct hooks *hooks = !lock == !unlock ? tlsf_hooks_edit(pool) : NULL;

	if (!hooks)
		return -1;
	hooks->lock = lock;
	hooks->unlock = unlock;
	hooks->lock_context = context;
	hooks->seal = hooks_content_seal(hooks);
	return 0;
}

EXPORT int tlsf_pool_set_grow(void *pool,
			      void *(*grow)(size_t *size, void *context),
			      void *context)
{
	struct hooks *hooks = tlsf_hooks_edit(pool);

	if (!hooks)
		return -1;
	hooks->grow = grow;
	hooks->grow_context = context;
	hooks->grow_maps = false;
	return 0;
}

EXPORT int tlsf_pool_set_failure_hook(
	void *pool, void (*failed)(size_t size, void *context), void *context)
{
	struct hooks *hooks = tlsf_hooks_edit(pool);

	if (!hooks)
		return -1;
	hooks->failed = failed;
	hooks->failed_context = context;
	return 0;
}

EXPORT int tlsf_pool_set_misuse_hook(void *pool,
				     void (*misused)(enum tlsf_misuse kind,
						     void *ptr, size_t size,
						     void *context),
				     void *context)
{
	struct hooks *hooks = tlsf_hooks_edit(pool);

	if (!hooks)
		return -1;
	hooks->misused = misused;
	hooks->misused_context = context;
	return 0;
}
