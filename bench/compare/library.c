// SPDX-License-Identifier: MIT
/* Knows the allocators by name, and finds their libraries. */
#include "library.h"

#include <errno.h>
#include <gnu/lib-names.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../common/alloc.h"
#include "../common/environment.h"
#include "../common/locate.h"
#include "../common/testimony.h"
#include "progress.h"
#include "run.h"

static const struct peer {
	const char *name;
	const char *package;
	const char *files[3];
} peers[] = {
	{ "mimalloc",
	  "libmimalloc-dev",
	  { "libmimalloc.so.3", "libmimalloc.so.2" } },
	{ "jemalloc", "libjemalloc2", { "libjemalloc.so.2" } },
	{ "tcmalloc",
	  "libtcmalloc-minimal4",
	  { "libtcmalloc_minimal.so.4", "libtcmalloc.so.4" } },
	{ 0 },
};

/* Returns the path from which @library served malloc, or NULL if it did not. */
static char *try_library(const char *library)
{
	static char name[] = "tlsf-compare", option[] = "--version";
	char *argv[] = { name, option, NULL };
	struct list environment = environment_inherit();
	struct run run = { .path = "/proc/self/exe", .argv = argv };
	struct testimony testimony;
	struct outcome outcome;
	char *log, *path = NULL;

	environment_preload(&environment, library);
	log = testimony_summon(&environment);
	run.environment = environment.items;
	outcome = run_program(&run);
	if (outcome.status)
		run_fail(xasprintf("with %s, even a trivial program", library),
			 &outcome, "");
	testimony = testimony_read(log, library);
	if (testimony.providers.count) {
		const char *provider = testimony.providers.items[0];

		if (!strcmp(basename(provider), LIBC_SO))
			fail("%s is glibc: write --with glibc", library);
		path = realpath(provider, NULL);
	}
	testimony_clear(&testimony);
	list_clear(&environment);
	return path;
}

/* Takes over @library. */
static char *require_library(char *library)
{
	char *path = try_library(library);
	struct list complaints = run_error_lines();

	if (!path)
		fail("cannot compare with %s: %s", library,
		     complaints.count ? complaints.items[0] :
					"it does not define malloc");
	list_clear(&complaints);
	free(library);
	return path;
}

static char *find_peer(const struct peer *peer)
{
	for (const char *const *file = peer->files; *file; file++) {
		char *path = try_library(*file);

		if (path)
			return path;
	}
	fail("%s is not installed (on Debian: apt install %s), or is built without malloc; --with also takes a path",
	     peer->name, peer->package);
}

const char *library_name(const char *path)
{
	const char *file = basename(path);

	if (!strcmp(file, LIBC_SO))
		return "glibc";
	for (const struct peer *peer = peers; peer->name; peer++)
		for (const char *const *known = peer->files; *known; known++)
			if (!strcmp(file, *known))
				return peer->name;
	return file;
}

char *library_find(const char *allocator)
{
	char *path;

	if (!strcasecmp(allocator, "glibc"))
		return NULL;
	if (!strcasecmp(allocator, "tlsf"))
		return require_library(
			locate_library("preload", "libtlsf-preload.so"));
	for (const struct peer *peer = peers; peer->name; peer++)
		if (!strcasecmp(allocator, peer->name))
			return find_peer(peer);
	path = realpath(allocator, NULL);
	if (path)
		return require_library(path);
	if (strchr(allocator, '/'))
		fail("cannot compare with %s: %s", allocator, strerror(errno));
	if (!strstr(allocator, ".so"))
		fail("unknown allocator '%s': each --with takes one of glibc, tlsf, mimalloc, jemalloc, tcmalloc or a path, then any settings as ,VARIABLE=value",
		     allocator);
	return require_library(xasprintf("%s", allocator));
}
