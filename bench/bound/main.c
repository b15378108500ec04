// SPDX-License-Identifier: MIT
/* tlsf-bound: holds each call of the malloc family in a file to its limit. */
#include <err.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "allocator.h"
#include "listing.h"

#define EXIT_UNBOUNDED 1

#define SHORT_LIMIT 600
#define LONG_LIMIT 1000

static const struct call {
	const char *name;
	long limit;
} calls[] = {
	{ "malloc", SHORT_LIMIT },
	{ "free", SHORT_LIMIT },
	{ "free_sized", SHORT_LIMIT },
	{ "free_aligned_sized", SHORT_LIMIT },
	{ "malloc_usable_size", SHORT_LIMIT },
	{ "calloc", LONG_LIMIT },
	{ "realloc", LONG_LIMIT },
	{ "memalign", LONG_LIMIT },
	{ "aligned_alloc", LONG_LIMIT },
	{ "posix_memalign", LONG_LIMIT },
	{ "valloc", LONG_LIMIT },
	{ "pvalloc", LONG_LIMIT },
	{ 0 },
};

static const char usage[] = "Usage: tlsf-bound [-v CALL] FILE\n";

static const char help[] =
	"Proves the most instructions that each call of the malloc family can take\n"
	"in a thread with a pool of its own. FILE is libtlsf-preload.so,\n"
	"libtlsf-malloc.so.0, or a program with the static libtlsf-malloc in it.\n"
	"\n"
	"  -v, --verbose CALL     print the longest path of CALL, and its row alone\n"
	"  -h, --help\n"
	"      --version\n";

static const struct option options[] = {
	{ "verbose", required_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ 0 },
};

static _Noreturn void refuse(const char *problem)
{
	if (problem)
		warnx("%s", problem);
	fputs(usage, stderr);
	exit(EXIT_TROUBLE);
}

static _Noreturn void finish(int status)
{
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_TROUBLE, "standard output");
	exit(status);
}

static const struct call *call_named(const char *name)
{
	for (const struct call *call = calls; call->name; call++) {
		if (!strcmp(call->name, name))
			return call;
	}
	warnx("-v takes a call of the malloc family, such as free, not '%s'",
	      name);
	refuse(NULL);
}

/* Returns the call that -v names, or NULL. */
static const struct call *parse_options(int argc, char **argv)
{
	const struct call *chosen = NULL;
	int letter;

	while ((letter = getopt_long(argc, argv, "hv:", options, NULL)) != -1) {
		if (letter == 'v') {
			chosen = call_named(optarg);
			continue;
		}
		if (letter == 'h')
			printf("%s%s", usage, help);
		else if (letter == 'V')
			puts("tlsf-bound (" PACKAGE_NAME ") " PACKAGE_VERSION);
		else
			refuse(NULL);
		finish(EXIT_SUCCESS);
	}
	if (optind != argc - 1)
		refuse("name one file");
	return chosen;
}

/* The heading waits for the first row, so that trouble comes without one. */
static void print_row(const struct call *call, const char *longest)
{
	static bool has_heading;

	if (!has_heading)
		printf("%-18s %8s %6s\n", "Call", "Longest", "Limit");
	has_heading = true;
	printf("%-18s %8s %6ld\n", call->name, longest, call->limit);

	/* A complaint about the row then follows it, also in a pipe. */
	fflush(stdout);
}

/* Returns false if the call has no bound, or one above its limit. */
static bool judge(const struct call *call, bool verbose)
{
	char longest[24] = "none";
	struct path path;
	bool passes;

	if (!allocator_path(call->name, &path)) {
		print_row(call, "absent");
		return true;
	}
	if (!path.refusal)
		snprintf(longest, sizeof(longest), "%ld", path.length);
	if (!path.refusal && verbose)
		path_print(&path);
	print_row(call, longest);
	passes = !path.refusal && path.length <= call->limit;
	if (path.refusal)
		warnx("%s: %s", call->name, path.refusal);
	else if (!passes)
		warnx("%s: %ld instructions are over the limit of %ld; -v %s prints them",
		      call->name, path.length, call->limit, call->name);
	path_free(&path);
	return passes;
}

int main(int argc, char **argv)
{
	const struct call *chosen = parse_options(argc, argv);
	int status = EXIT_SUCCESS;

	/* If our parent ignored this, objdump's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	allocator_open(argv[optind], chosen);
	for (const struct call *call = calls; call->name; call++) {
		if ((!chosen || call == chosen) && !judge(call, chosen))
			status = EXIT_UNBOUNDED;
	}
	finish(status);
}
