/* SPDX-License-Identifier: MIT */
/* What the preload exports beyond the declarations in <malloc.h>. */
#ifndef PRELOAD_EXPORTS_H
#define PRELOAD_EXPORTS_H

#include <malloc.h>
#include <stdlib.h>

#include "os/base.h"

void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t align, size_t size);
void cfree(void *ptr);

/* glibc's second name for a call, which its own code and some programs use. */
#if defined(__CHECKER__) /* sparse crashes on an alias. */
#define ALIAS_OF(name) extern
#elif __has_attribute(copy)
#define ALIAS_OF(name) EXPORT __attribute__((alias(#name), copy(name)))
#else
#define ALIAS_OF(name) EXPORT __attribute__((alias(#name)))
#endif
#define LIBC_ALIAS(name) ALIAS_OF(name) __typeof__(name) __libc_##name

#endif
