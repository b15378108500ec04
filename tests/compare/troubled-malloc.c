// SPDX-License-Identifier: MIT
/*
 * An allocator that faults or sleeps on purpose for certain sizes, and leaves
 * the others to glibc. Its aligned calls are built on one another.
 */
#include "troubled-malloc.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

/* Every special size gets this, so that glibc adds no trouble of its own. */
static _Alignas(64) char only_block[SIZE_SLEEP];

static void touch_new_mapping(int flags, int fd)
{
	char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | flags, fd, 0);

	(void)*(volatile char *)page;
	munmap(page, 1);
}

/* The file "cold" must be on a disk, and written out. */
static void fault_from_disk(void)
{
	int fd = open("cold", O_RDONLY | O_CLOEXEC);

	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
	touch_new_mapping(0, fd);
	close(fd);
}

static long count_sleeps(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/* On a busy host the timer can run out before the thread has lain down. */
static void sleep_once(void)
{
	long before = count_sleeps();

	while (count_sleeps() == before)
		usleep(100);
}

void *malloc(size_t size)
{
	if (size == SIZE_MINOR_FAULT)
		touch_new_mapping(MAP_ANONYMOUS, -1);
	else if (size == SIZE_MAJOR_FAULT)
		fault_from_disk();
	else if (size == SIZE_SLEEP)
		sleep_once();
	else if (size != SIZE_NO_TROUBLE)
		return __libc_malloc(size);
	return only_block;
}

void free(void *block)
{
	if (block != only_block)
		__libc_free(block);
}

void *memalign(size_t alignment, size_t size)
{
	if (size == SIZE_MINOR_FAULT)
		return malloc(size);
	return __libc_memalign(alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = aligned_alloc(alignment, size);
	return *block ? 0 : ENOMEM;
}

void *valloc(size_t size)
{
	return memalign(getpagesize(), size);
}

void *pvalloc(size_t size)
{
	return valloc(size);
}
