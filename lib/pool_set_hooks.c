// SPDX-License-Identifier: MIT
/* Setting a pool's hooks. */
#include "internal/serve.h"

/* Under the lock, since a heap has shared hooks and may be in use. */
struct hooks *tlsf_hooks_edit(void *handle)
{
	struct pool *pool = pool_of(handle);
	struct hooks *hooks;
	struct call call;

	if (hooks_are_own(pool_hooks(pool)))
		return (struct hooks *)pool->hooks;
	call = call_enter(handle);
	call_flush(&call);
	hooks = (struct hooks *)serve_take(&call, sizeof(*hooks), 0);
	if (hooks) {
		watch_show(hooks, sizeof(*hooks));
		*hooks = call.hooks ? *call.hooks : tlsf_no_hooks;
		hooks->is_shared = false;
		hooks->seal = hooks_content_seal(hooks);
		pool->blocks--;
		pool_set_hooks(pool, hooks);
	}
	call_leave(&call);
	if (TLSF_TRACE && hooks)
		tlsf_trace_note(RECORD_HOOK, handle, NULL, 0);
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
	hooks_set_lock(hooks, (struct pool_lock){ lock, unlock, context });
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
