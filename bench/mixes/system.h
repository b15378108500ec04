/* SPDX-License-Identifier: MIT */
/* What the generator needs of the system. Any failure ends the program. */
#ifndef MIXES_SYSTEM_H
#define MIXES_SYSTEM_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that does not come from the malloc under test. */
void *table_map(size_t size);
void table_unmap(void *table, size_t size);

pthread_t thread_start(void *(*run)(void *), void *argument);

/* A field of /proc/self/status, such as "VmRSS:". */
uint64_t status_kib(const char *field);

/* The file that the malloc in use was loaded from. */
const char *malloc_origin(void);

#endif
