// SPDX-License-Identifier: MIT
/*
 * Notes the requests to pools. A refusal is noted before the pool's hook for
 * failures runs, since that may free blocks, or never return.
 */
#include <stdatomic.h>
#include <tlsf.h>

#include "interpose.h"

#define HOOKED_POOLS_MAX 4093 /* Prime, since pools lie at round addresses. */

static struct {
	void *_Atomic pool;
	struct failure_hook hook;
} hooked[HOOKED_POOLS_MAX];

static THREAD_LOCAL struct request *current;

struct request *request_begin(struct request *request)
{
	struct request *outer = current;

	current = request;
	return outer;
}

void *request_end(struct request *request, struct request *outer, void *block)
{
	void *pool = (void *)request->pool;
	struct tlsf_stats stats;

	current = outer;
	if (request->is_noted || request->pool == POOL_NONE)
		return block;
	request->is_noted = true;
	if (!block && request->size && request->pool != POOL_BUILT_IN) {
		NEXT(tlsf_pool_stats)(pool, &stats);
		request->free_plus_one = stats.free + 1;
		request->largest = NEXT(tlsf_pool_largest)(pool);
	}
	return note_allocation(request, block);
}

static void note_and_fail(size_t size, void *context)
{
	const struct failure_hook *hook = context;

	if (current)
		request_end(current, NULL, NULL);
	hook->failed(size, hook->context);
}

struct failure_hook failure_hook_wrap(void *pool, struct failure_hook hook)
{
	for (size_t tried = 0; hook.failed && tried < HOOKED_POOLS_MAX;
	     tried++) {
		size_t i = ((uintptr_t)pool + tried) % HOOKED_POOLS_MAX;
		void *owner = NULL;

		if (atomic_compare_exchange_strong(&hooked[i].pool, &owner,
						   pool) ||
		    owner == pool) {
			hooked[i].hook = hook;
			return (struct failure_hook){ note_and_fail,
						      &hooked[i].hook };
		}
	}
	return hook;
}
