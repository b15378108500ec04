// SPDX-License-Identifier: MIT
/* The memory system calls, counted, and refused or ignored on request. */
#include <limits.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "kernel.h"

static struct {
	atomic_uint made;
	unsigned int first_refused;
	unsigned int refusals;
	int error;
} calls[MEMORY_CALLS];

static bool dontneed_is_ignored;

bool ignores_hints;
void (*before_madvise)(void *address, size_t size, int advice);

unsigned int calls_made(enum memory_call call)
{
	return calls[call].made;
}

unsigned int all_calls_made(void)
{
	return calls_made(MMAP) + calls_made(MUNMAP) + calls_made(MREMAP) +
	       calls_made(MADVISE);
}

void refuse_calls(enum memory_call call, unsigned int passed,
		  unsigned int count, int error)
{
	calls[call].first_refused = calls_made(call) + passed;
	calls[call].refusals = count;
	calls[call].error = error;
}

void refuse_all_calls(enum memory_call call, int error)
{
	refuse_calls(call, 0, INT_MAX, error);
}

void allow_calls(enum memory_call call)
{
	calls[call].refusals = 0;
}

void ignore_dontneed(void)
{
	dontneed_is_ignored = true;
}

static bool is_refused(enum memory_call call)
{
	unsigned int number = calls[call].made++;

	if (number - calls[call].first_refused >= calls[call].refusals)
		return false;
	errno = calls[call].error;
	return true;
}

void *mmap(void *address, size_t size, int protection, int flags, int file,
	   off_t offset)
{
	if (is_refused(MMAP))
		return MAP_FAILED;
	return mmap64(ignores_hints ? NULL : address, size, protection, flags,
		      file, offset);
}

int munmap(void *address, size_t size)
{
	return is_refused(MUNMAP) ? -1 : syscall(SYS_munmap, address, size);
}

void *mremap(void *address, size_t old_size, size_t size, int flags, ...)
{
	void *target = NULL;
	va_list rest;

	if (is_refused(MREMAP))
		return MAP_FAILED;
	va_start(rest, flags);
	if (flags & MREMAP_FIXED)
		target = va_arg(rest, void *);
	va_end(rest);
	return (void *)syscall(SYS_mremap, address, old_size, size, flags,
			       target);
}

int madvise(void *address, size_t size, int advice)
{
	if (before_madvise)
		before_madvise(address, size, advice);
	if (is_refused(MADVISE))
		return -1;
	if (advice == MADV_DONTNEED && dontneed_is_ignored)
		return 0;
	return syscall(SYS_madvise, address, size, advice);
}
