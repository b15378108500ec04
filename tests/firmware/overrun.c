// SPDX-License-Identifier: MIT
/* Succeeds if a block that libc took before main() is guarded. */
#include <stdlib.h>
#include <tlsf.h>
#include <tlsf/heap.h>

static char *volatile early;

static __attribute__((constructor)) void allocate_early(void)
{
	early = malloc(10);
}

static void on_misuse(enum tlsf_misuse kind, void *ptr, size_t size,
		      void *context)
{
	(void)context;
	exit(kind != TLSF_OVERRUN || ptr != early || size != 10);
}

int main(void)
{
	tlsf_pool_set_misuse_hook(heap_address_from_index(0), on_misuse, NULL);
	((volatile char *)early)[10] = 1;
	free(early);
	return 2;
}
