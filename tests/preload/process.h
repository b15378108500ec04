/* SPDX-License-Identifier: MIT */
/* Threads, children and what the kernel says of this process. */
#ifndef TESTS_PRELOAD_PROCESS_H
#define TESTS_PRELOAD_PROCESS_H

#include "case.h"

#define FAULTS_OF_QEMU "the emulator's own page faults would count"
#define SPACE_OF_QEMU "the emulator's own address space would count"
#define RSS_OF_QEMU "the emulator's own resident memory would count"

size_t page_size(void);

/* Zeroed, resident memory that the allocator under test knows nothing of. */
void *map_table(size_t count, size_t size);

/* A figure of /proc/self/status, such as "VmRSS", in bytes. */
long long status_bytes(const char *field);
long long resident(void);
long thread_faults(void);

/* Lets the process map @more than it has now, and no more than that. */
void limit_address_space(size_t more);

pthread_t thread_start(void *(*work)(void *), void *argument);
void *thread_finish(pthread_t thread);

/* Threads that follow each other on one @stack have one address for TLS too. */
pthread_t thread_start_on(void *stack, size_t size, void *(*work)(void *),
			  void *argument);

/*
 * Runs @work in @count threads at once, on resident stacks that libc makes no
 * system call to release. Every thread gets a different @seed in every run.
 */
void run_threads(unsigned int count, void (*work)(uint64_t seed));

void expect_success(pid_t child);
void run_in_child(void (*work)(void));

/* Runs @work once for each of @sizes, up to a 0, each time in a new child. */
void run_for_sizes(const size_t *sizes, void (*work)(size_t size));

#define SIZES(...) ((const size_t[]){ __VA_ARGS__, 0 })

#endif
