// SPDX-License-Identifier: MIT
/*
 * Goes into every program that links libtlsf-malloc, to make it need the
 * library. It defines no global name, so a link may hold it twice.
 */
#include "../tlsf/malloc.h"

/* A constructor, since no linker collects one as garbage. */
__attribute__((constructor)) static void tlsf_anchor(void)
{
	__asm__ volatile("" : : "r"(tlsf_usage));
}
