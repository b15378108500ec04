/* SPDX-License-Identifier: MIT */
/* Settings as people type them. Each parser allows spaces around the value. */
#ifndef PRELOAD_SIZE_H
#define PRELOAD_SIZE_H

#include "linux/setting.h"

/* 64M, 64m, 64MB, 64MiB, 64 M, 0.5G, 67108864. Units are powers of 1024. */
bool parse_size(const char *text, size_t *size);

/* Whether the comma-separated @list has @name, ignoring folders in both. */
bool list_has_name(const char *list, const char *name);

#endif
