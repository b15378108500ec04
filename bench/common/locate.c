// SPDX-License-Identifier: MIT
#include "locate.h"

#include <err.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "alloc.h"

/* Frees @path, and returns its canonical form or NULL if nothing is there. */
static char *existing(char *path)
{
	char *canonical = realpath(path, NULL);

	free(path);
	return canonical;
}

/* Takes the way that leads from BINDIR to @folder, but starts at @here. */
static char *find_moved(const char *here, const char *folder, const char *name)
{
	const char *bindir = BINDIR "/";
	char *top = xasprintf("%s", here);
	const char *above = top;
	size_t shared = 0;
	char *path;

	for (size_t i = 0; bindir[i] && bindir[i] == folder[i]; i++)
		if (bindir[i] == '/')
			shared = i + 1;
	for (size_t i = shared; bindir[i]; i++)
		if (bindir[i] == '/')
			above = dirname(top);
	path = xasprintf("%s/%s/%s", above, folder + shared, name);
	free(top);
	return existing(path);
}

static char *locate(const char *source_folder, const char *install_folder,
		    const char *name)
{
	char *tool = realpath("/proc/self/exe", NULL);
	const char *here;
	char *path;

	if (!tool)
		err(EXIT_FAILURE, "/proc/self/exe");
	here = dirname(tool);
	path = existing(
		xasprintf("%s/../%s/.libs/%s", here, source_folder, name));
	if (!path)
		path = find_moved(here, install_folder, name);
	if (!path)
		path = existing(xasprintf("%s/%s", install_folder, name));
	if (!path)
		errx(EXIT_FAILURE,
		     "cannot find %s in %s or in a build tree around %s", name,
		     install_folder, here);
	free(tool);
	return path;
}

char *locate_library(const char *source_folder, const char *name)
{
	return locate(source_folder, LIBDIR, name);
}

char *locate_module(const char *source_folder, const char *name)
{
	return locate(source_folder, PKGLIBDIR, name);
}
