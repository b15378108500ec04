// SPDX-License-Identifier: MIT
#include "search.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int try_folder(const char *folder, int length, const char *name,
		      char path[PATH_MAX])
{
	struct stat status;

	if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder,
		     length ? "/" : "", name) >= PATH_MAX)
		return ENAMETOOLONG;
	if (stat(path, &status) || access(path, X_OK))
		return errno;
	return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

int search_program(const char *name, char path[PATH_MAX])
{
	const char *folder = getenv("PATH");

	if (strchr(name, '/'))
		return try_folder("", 0, name, path);
	if (!folder)
		folder = "/bin:/usr/bin";
	do {
		int length = (int)strcspn(folder, ":");

		if (!try_folder(folder, length, name, path))
			return 0;
		folder += length;
	} while (*folder++);
	return ENOENT;
}
