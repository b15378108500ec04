// SPDX-License-Identifier: MIT
/*
 * Tells this process from others that map the same pool. The kernel's random
 * bytes serve: a fork keeps them, as it does the addresses of hooks, and every
 * copy of the library in a process sees the same ones.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "../core/pool.h"
#include "../internal/platform.h"

uint16_t tlsf_process;

/* A pool may be made before the constructor has run. */
uint16_t tlsf_process_find(void)
{
	size_t random[2];

	if (!tlsf_process) {
		memcpy(random, (void *)getauxval(AT_RANDOM), sizeof(random));
		tlsf_process = seal_mix(random[0], random[1]) % UINT16_MAX + 1;
	}
	return tlsf_process;
}

__attribute__((constructor(101))) static void process_start(void)
{
	tlsf_process_find();
}

void tlsf_refuse_foreign(const struct pool *pool)
{
	tlsf_report(
		"the pool at %p has hooks, checks or deferred frees of another process; only a plain pool can be shared",
		(const void *)pool);
	abort();
}
