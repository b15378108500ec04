// SPDX-License-Identifier: MIT
/*
 * Reads /proc/self/maps. The loader could answer too, but it allocates while it
 * holds its locks, and knows a library only by the path that it was given.
 */
#include "mappings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A line is "start-end rwxp offset device inode path". */
static bool line_holds(struct mapping *mapping, uintptr_t address)
{
	char *at;

	mapping->start = strtoul(mapping->line, &at, 16);
	mapping->end = strtoul(at + 1, &at, 16);
	mapping->is_shared = at[strlen(" rwx")] == 's';
	mapping->offset = strtoull(at + strlen(" rwxp "), &at, 16);
	mapping->path = strchrnul(at, '/');
	return address >= mapping->start && address < mapping->end;
}

/* By syscall(), since a thread must not be cancelled in malloc(). */
void mapping_find(struct mapping *mapping, uintptr_t address)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps",
			  O_RDONLY | O_CLOEXEC);
	bool found = false;
	size_t length = 0;
	char chunk[512];
	long count;

	while (!found &&
	       (count = syscall(SYS_read, fd, chunk, sizeof(chunk))) > 0) {
		for (long i = 0; i < count && !found; i++) {
			if (chunk[i] != '\n') {
				mapping->line[length] = chunk[i];
				length += length < TRACE_PATH_MAX;
				continue;
			}
			mapping->line[length] = '\0';
			length = 0;
			found = line_holds(mapping, address);
		}
	}
	syscall(SYS_close, fd);
	if (found)
		return;
	mapping->start = fd < 0 ? 0 : address;
	mapping->end = fd < 0 ? UINTPTR_MAX : address + 1;
	mapping->is_shared = false;
	mapping->path = "";
}
