// SPDX-License-Identifier: MIT
/* Written for Conte's TLSF, which has this header's name too. */
#include "tlsf.h"

int main(void)
{
	static size_t memory[4096];
	tlsf_t tlsf = tlsf_create_with_pool(memory, sizeof(memory));

	return !tlsf_malloc(tlsf, 1000) || tlsf_check(tlsf);
}
