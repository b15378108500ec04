// SPDX-License-Identifier: MIT
#include "system.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "settings.h"

static size_t mapped;

size_t system_page_size(void)
{
	return (size_t)getpagesize();
}

size_t system_mapped(void)
{
	return peek(mapped);
}

void *system_map(size_t size)
{
	int saved_errno = errno;
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	errno = saved_errno;
	return memory == MAP_FAILED ? NULL : memory;
}

bool system_unmap(void *memory, size_t size)
{
	int saved_errno = errno;
	bool unmapped = !size || !munmap(memory, size);

	errno = saved_errno;
	return unmapped;
}

/* A refused request never shows in the count, where it could refuse others. */
static bool limit_charge(size_t size)
{
	size_t limit = peek(settings.limit);
	size_t before = peek(mapped);

	do {
		if (size > excess(limit ? limit : SIZE_MAX, before))
			return false;
	} while (!__atomic_compare_exchange_n(&mapped, &before, before + size,
					      true, __ATOMIC_RELAXED,
					      __ATOMIC_RELAXED));
	return true;
}

/*
 * Takes the highest aligned place. The kernel maps downwards, so that usually
 * touches the mapping before, and the two count as one against max_map_count.
 */
static void *map_aligned(size_t size, size_t align)
{
	size_t padding = excess(align, system_page_size());
	char *memory = system_map(size + padding);
	char *start;

	if (!memory)
		return NULL;
	start = (char *)round_down((uintptr_t)memory + padding, align);
	system_unmap(memory, (size_t)(start - memory));
	system_unmap(start + size, (size_t)(memory + padding - start));
	return start;
}

void *system_map_blocks(size_t size, size_t align)
{
	void *memory;

	if (!limit_charge(size))
		return NULL;
	memory = map_aligned(size, align);
	if (!memory)
		bump(mapped, -size);
	return memory;
}

void *system_remap_blocks(void *memory, size_t old_size, size_t size)
{
	int saved_errno = errno;

	if (!limit_charge(excess(size, old_size)))
		return NULL;
	memory = mremap(memory, old_size, size, MREMAP_MAYMOVE);
	errno = saved_errno;
	if (memory == MAP_FAILED) {
		bump(mapped, -excess(size, old_size));
		return NULL;
	}
	bump(mapped, -excess(old_size, size));
	return memory;
}

bool system_unmap_blocks(void *memory, size_t size)
{
	if (!system_unmap(memory, size))
		return false;
	bump(mapped, -size);
	return true;
}

bool system_purge(struct range range)
{
	int saved_errno = errno;
	bool purged =
		!madvise((void *)range.start, range_size(range), MADV_DONTNEED);

	errno = saved_errno;
	return purged;
}

/* No call tells, but a locked page cannot be dropped. */
bool system_locks_new_mappings(void)
{
	size_t page = system_page_size();
	uintptr_t probe = (uintptr_t)system_map(page);
	bool locked;

	if (!probe)
		return false;
	locked = !system_purge((struct range){ probe, probe + page });
	system_unmap((void *)probe, page);
	return locked;
}

RACES_ON_PURPOSE void system_prefault(struct range range)
{
	size_t page = system_page_size();

	for (uintptr_t at = round_down(range.start, page); at < range.end;
	     at += page)
		__atomic_fetch_or((volatile int *)at, 0, __ATOMIC_RELAXED);
}

/* A futex, since nanosleep() is a cancellation point and malloc is not. */
void system_sleep(long nanoseconds)
{
	const long timeout[] = { 0, nanoseconds };
	int saved_errno = errno;
	int never_woken = 0;

	syscall(SYS_futex, &never_woken, FUTEX_WAIT_PRIVATE, 0, timeout);
	errno = saved_errno;
}
