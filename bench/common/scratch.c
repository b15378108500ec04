// SPDX-License-Identifier: MIT
#include "scratch.h"

#include <err.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "alloc.h"

#define SPECIAL_TO_LOADER " :$"

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *position)
{
	(void)status;
	(void)type;
	(void)position;
	return remove(path);
}

void scratch_remove(void)
{
	if (folder)
		nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

static const char *scratch_folder(void)
{
	const char *parent = getenv("TMPDIR");

	if (folder)
		return folder;
	if (!parent || parent[0] != '/' || strpbrk(parent, SPECIAL_TO_LOADER))
		parent = P_tmpdir;
	folder = xasprintf("%s/%s.XXXXXX", parent,
			   program_invocation_short_name);
	if (!mkdtemp(folder) || atexit(scratch_remove) || chmod(folder, 0711))
		err(EXIT_FAILURE, "cannot make a folder in %s", parent);
	return folder;
}

char *scratch_file(void)
{
	char *path = xasprintf("%s/XXXXXX", scratch_folder());
	int fd = mkstemp(path);

	if (fd < 0 || fchmod(fd, 0666) || close(fd))
		err(EXIT_FAILURE, "cannot create %s", path);
	return path;
}

char *scratch_preload_name(const char *path)
{
	static unsigned int links;
	char *link;

	if (!strpbrk(path, SPECIAL_TO_LOADER))
		return xasprintf("%s", path);
	link = xasprintf("%s/preload-%u.so", scratch_folder(), links++);
	if (symlink(path, link))
		err(EXIT_FAILURE, "cannot create %s", link);
	return link;
}
