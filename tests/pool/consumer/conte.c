// SPDX-License-Identifier: MIT
/* Written for Conte's TLSF, which has this header's name too. */
#include "tlsf.h"

/* Names that libtlsf has too. */
struct tlsf_stats {
	int calls;
} stats;

void *tlsf_calloc(tlsf_t tlsf, size_t n, size_t size);

void *tlsf_calloc(tlsf_t tlsf, size_t n, size_t size)
{
	stats.calls++;
	return tlsf_malloc(tlsf, n * size);
}

int main(void)
{
	static size_t memory[4096];
	tlsf_t tlsf = tlsf_create_with_pool(memory, sizeof(memory));

	return !tlsf_calloc(tlsf, 10, 100) || tlsf_check(tlsf);
}
