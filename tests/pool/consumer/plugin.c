// SPDX-License-Identifier: MIT
/* Built twice, with PLUGIN defined as the name of its one function. */
#include <tlsf/tlsf.h>

int PLUGIN(void);

/* Sets up a default pool at the first call. Returns whether it still serves. */
int PLUGIN(void)
{
	static char pool[4096];
	static size_t largest;
	size_t used;

	if (!largest)
		largest = init_memory_pool(sizeof(pool), pool);
	used = get_used_size(pool);
	return tlsf_malloc(1) && get_used_size(pool) > used;
}
