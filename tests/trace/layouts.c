// SPDX-License-Identifier: MIT
/*
 * Uses a pool of SIZE bytes that is checked, or with CONTE is made by his
 * header, and exits with 1 if that is too small. For Linux and for firmware.
 */
#include <stdlib.h>

#include "../support/random.h"

#ifndef SIZE
#define SIZE 100000
#endif

#ifdef CONTE
#include <tlsf/conte/tlsf.h>
#define make_pool() (tlsf_create_with_pool(pool, SIZE))
#else
#include <tlsf.h>
#define make_pool()                                  \
	(tlsf_pool_init(pool, SIZE) != (size_t)-1 && \
	 !tlsf_pool_set_checked(pool))
#endif

#ifndef __linux__
#include <semihost.h>
#include <tlsf/trace.h>

void tlsf_trace_write(const char *line, size_t length)
{
	(void)length;
	sys_semihost_write0(line);
}
#endif

static _Alignas(64) char pool[SIZE];

int main(void)
{
	void *blocks[40] = { 0 };
	uint64_t seed = 1;

	if (!make_pool())
		return EXIT_FAILURE;
	for (int i = 0; i < 200; i++) {
		void **block = &blocks[random_below(&seed, 40)];

		free_ex(*block, pool);
		*block = malloc_ex(random_size(&seed, 3, 10), pool);
		if (!*block)
			return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
