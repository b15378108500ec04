// SPDX-License-Identifier: MIT
/*
 * Checked mode's ties to the process: TLSF_CHECK, and a last look at exit. Only
 * pools in the library's own mappings get that, since a caller's buffer may be
 * gone by then.
 */
#include "../internal/call.h"
#include "setting.h"

static struct ring audited = { &audited, &audited };

bool tlsf_checks_wanted(void)
{
	return switch_variable("TLSF_CHECK");
}

void tlsf_audit_add(struct pool *pool)
{
	struct platform_state *state = &tlsf_hooks_edit(pool)->platform;

	debug_lock();
	state->audited_pool = pool;
	ring_append(&audited, &state->audited);
	debug_unlock();
}

static void state_unlist(struct platform_state *state)
{
	if (state->audited_pool)
		ring_remove(&state->audited);
	state->audited_pool = NULL;
}

void tlsf_audit_remove(struct pool *pool)
{
	debug_lock();
	state_unlist(&tlsf_hooks_edit(pool)->platform);
	debug_unlock();
}

static struct pool *audit_next(void)
{
	struct platform_state *state;
	struct pool *pool = NULL;

	debug_lock();
	state = ring_after(&audited, &audited,
			   offsetof(struct platform_state, audited));
	if (state) {
		pool = state->audited_pool;
		state_unlist(state);
	}
	debug_unlock();
	return pool;
}

/* Another thread may still be inside a pool that has no lock. */
__attribute__((destructor(102))) static void audit_all(void)
{
	struct pool *pool;

	watch_mute();
	while ((pool = audit_next())) {
		if (is_only_thread() || pool->hooks->lock.take ||
		    pool == tlsf_fallback_pool)
			tlsf_checked_ops.destroy(pool);
	}
	watch_unmute();
}
