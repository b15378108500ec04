/* SPDX-License-Identifier: MIT */
/* What the library needs of <string.h>; see runtime.c. */
#ifndef TRACE_BARE_STRING_H
#define TRACE_BARE_STRING_H

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

#endif
