// SPDX-License-Identifier: MIT
/* Prints the calls of each process in a trace, for the tests to compare. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../bench/trace/load.h"

static const char *const names[RECORD_KINDS] = {
	[RECORD_POOL] = "afresh",
	[RECORD_HOOK] = "hook",
	[RECORD_RECLAIM] = "reclaim",
	[RECORD_MALLOC] = "malloc",
	[RECORD_CALLOC] = "calloc",
	[RECORD_MEMALIGN] = "memalign",
	[RECORD_REALLOC] = "realloc",
	[RECORD_REALLOC_ALIGNED] = "realloc_aligned",
	[RECORD_FREE] = "free",
	[RECORD_FREE_DEFERRED] = "free_deferred",
	[RECORD_DEFAULT_MALLOC] = "tlsf_malloc",
	[RECORD_DEFAULT_CALLOC] = "tlsf_calloc",
	[RECORD_DEFAULT_REALLOC] = "tlsf_realloc",
	[RECORD_DEFAULT_FREE] = "tlsf_free",
};

static void print_call(const struct call *call)
{
	printf("%s", names[call->kind]);
	if (call->kind >= RECORD_MALLOC)
		printf(" #%" PRIu32, call->slot);
	if (call->size)
		printf(" %" PRIu64, call->size);
	if (call->shift)
		printf(" align %llu", 1ULL << call->shift);
	putchar('\n');
}

static void print_pool(const struct process *process, const struct pool *pool)
{
	printf("%s: ", process->name);
	if (pool->address == POOL_MALLOC)
		printf("malloc");
	else if (pool->address == POOL_BUILT_IN)
		printf("built-in");
	else
		printf("pool of %" PRIu64, pool->made_with);
	printf(", peak %" PRIu64 ", inherited %zu, refused %" PRIu64
	       ", strays %" PRIu64 "\n",
	       pool->script.peak_bytes, pool->inherited, pool->refused,
	       pool->strays);
	for (size_t i = pool->inherited; i < pool->script.count; i++)
		print_call(&pool->script.calls[i]);
}

int main(int argc, char **argv)
{
	struct trace trace;
	struct pools pools;

	load_trace(&trace, argv[argc - 1]);
	for (size_t p = 0; p < trace.process_count; p++) {
		load_pools(&trace, &trace.processes[p], &pools);
		for (size_t i = 0; i < pools.count; i++)
			if (pools.pool[i].used)
				print_pool(&trace.processes[p], &pools.pool[i]);
		pools_release(&pools);
	}
	unload_trace(&trace);
	return EXIT_SUCCESS;
}
