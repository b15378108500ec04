/* SPDX-License-Identifier: MIT */
/* Settings as people type them. Each parser allows spaces around the value. */
#ifndef PRELOAD_SIZE_H
#define PRELOAD_SIZE_H

#include "linux/setting.h"

/* 64M, 64m, 64MB, 64MiB, 64 M, 0.5G, 67108864. Units are powers of 1024. */
bool parse_size(const char *text, size_t *size);

/* The kernel keeps 15 bytes of a thread's name. */
#define THREAD_NAME_SIZE 16
#define THREAD_NAMES_MOST 64

struct thread_sizes {
	bool has_default;
	size_t by_default; /* For any real-time thread that is not listed. */
	size_t largest;
	size_t count;
	struct thread_size {
		char name[THREAD_NAME_SIZE];
		size_t size;
	} listed[THREAD_NAMES_MOST];
};

/* "8M", "control:8M,audio:2M", or both. Nothing may be given twice. */
bool parse_thread_sizes(const char *text, struct thread_sizes *sizes);

/* NULL if @name is not listed, or if @sizes is NULL. */
const struct thread_size *thread_sizes_find(const struct thread_sizes *sizes,
					    const char *name);

/* Whether the comma-separated @list has @name, ignoring folders in both. */
bool list_has_name(const char *list, const char *name);

#endif
