/* SPDX-License-Identifier: MIT */
/* Mapping memory for a test, and asking the kernel about it. */
#ifndef TESTS_POOL_PAGES_H
#define TESTS_POOL_PAGES_H

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "inspect.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PAGE ((size_t)getpagesize())

/* Address space that faults when touched, or NULL. */
static inline unsigned char *reserve(size_t size)
{
	void *memory = mmap(NULL, size, PROT_NONE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

/* Makes writable the pages that hold these bytes. */
static inline void open_pages(void *start, size_t size)
{
	size_t offset = (uintptr_t)start % PAGE;

	require(!mprotect((char *)start - offset, offset + size,
			  PROT_READ | PROT_WRITE));
}

/* Whole pages, with a page that faults on either side. */
static inline unsigned char *map_guarded(size_t size)
{
	unsigned char *memory = reserve(size + 2 * PAGE);

	require(memory);
	open_pages(memory + PAGE, size);
	return memory + PAGE;
}

/* Runs @test in a child, where it may change limits, and passes its verdict. */
static inline void in_child(void (*test)(void))
{
	pid_t child;
	int status;

	fflush(stdout);
	child = fork();
	require(child >= 0);
	if (!child) {
		/* Only a hang takes this long. */
		alarm(60);
		status = setjmp(tap.abandon);
		if (!status)
			test();
		exit(status);
	}
	require(waitpid(child, &status, 0) == child && !status);
}

#endif
