/* SPDX-License-Identifier: MIT */
/*
 * Seccomp filters for the calling thread, for the rest of its life. Any
 * system call that they leave out fails the case, naming its number.
 */
#ifndef TESTS_PRELOAD_CONFINE_H
#define TESTS_PRELOAD_CONFINE_H

#define NO_SECCOMP "qemu-user has no seccomp"

enum allowance {
	/* Only what the tests use: pipes, getrusage() and leaving. */
	ALLOW_NOTHING = 0,
	/* Plain anonymous mmap, munmap, mprotect, MADV_DONTNEED; no mremap. */
	ALLOW_MAPPING = 1,
	/* Plain futexes. */
	ALLOW_WAITING = 2,
};

void confine(unsigned int allowances);

#endif
