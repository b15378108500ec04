/* SPDX-License-Identifier: MIT */
/* What the preload exports beyond the declarations in <malloc.h>. */
#ifndef PRELOAD_EXPORTS_H
#define PRELOAD_EXPORTS_H

#include <malloc.h>
#include <stdlib.h>

#include "base.h"

void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t align, size_t size);
void cfree(void *ptr);

/* glibc's second name for a call, which its own code and some programs use. */
#if __has_attribute(copy)
#define SAME_ATTRIBUTES(name) __attribute__((copy(name)))
#else
#define SAME_ATTRIBUTES(name)
#endif
#define STRING(name) #name
#define LIBC_ALIAS(alias_name, name)                \
	EXPORT __attribute__((alias(STRING(name)))) \
	SAME_ATTRIBUTES(name) __typeof__(name)(alias_name)

#endif
