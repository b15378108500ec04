/* SPDX-License-Identifier: MIT */
/*
 * Stands between the preload and the kernel: this program defines the memory
 * calls, so it can count them and make them fail.
 */
#ifndef TESTS_PRELOAD_KERNEL_H
#define TESTS_PRELOAD_KERNEL_H

#include "case.h"

enum memory_call {
	MMAP,
	MUNMAP,
	MREMAP,
	MADVISE,
	MEMORY_CALLS
};

/* As kernels do that place every mapping at random. */
extern bool ignores_hints;

extern void (*before_madvise)(void *address, size_t size, int advice);

unsigned int calls_made(enum memory_call call);
unsigned int all_calls_made(void);

/* After @passed more calls of this kind, the next @count fail with @error. */
void refuse_calls(enum memory_call call, unsigned int passed,
		  unsigned int count, int error);
void refuse_all_calls(enum memory_call call, int error);
void allow_calls(enum memory_call call);

/* From now on MADV_DONTNEED succeeds and does nothing, as in qemu-user 5.2. */
void ignore_dontneed(void);

#endif
