/* SPDX-License-Identifier: MIT */
#ifndef COMMON_SEARCH_H
#define COMMON_SEARCH_H

#include <limits.h>

/**
 * search_program() - Find the file that execvp() would run.
 * @name: A path, or a name to look for in PATH.
 * @path: Receives the file's path.
 *
 * Context: Does not allocate, so it may be called after vfork().
 * Return: 0, or the errno value that says why there is none.
 */
int search_program(const char *name, char path[PATH_MAX]);

#endif
