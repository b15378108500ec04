/* SPDX-License-Identifier: MIT */
/* What the player needs of <sys/mman.h>; see runtime.c. */
#ifndef TRACE_BARE_MMAN_H
#define TRACE_BARE_MMAN_H

#include <stddef.h>

#define PROT_READ 1
#define PROT_WRITE 2
#define MAP_SHARED 1
#define MAP_FAILED ((void *)-1)

void *mmap(void *address, size_t size, int protection, int flags, int fd,
	   long offset);

#endif
