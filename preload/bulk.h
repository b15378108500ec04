/* SPDX-License-Identifier: MIT */
/*
 * memcpy() and memset() under names of our own. tlsf-bound(1) does not count
 * these two, and it cannot tell libc's functions from others in every binary.
 */
#ifndef PRELOAD_BULK_H
#define PRELOAD_BULK_H

#include <string.h>

#include "os/base.h"

static NOINLINE __attribute__((unused)) void *
bulk_copy(void *to, const void *from, size_t size)
{
	return memcpy(to, from, size);
}

static NOINLINE __attribute__((unused)) void *bulk_zero(void *ptr, size_t size)
{
	return memset(ptr, 0, size);
}

#endif
