// SPDX-License-Identifier: MIT
/*
 * Usage: longest-path [-v] [-c PATTERN] [-i PATTERN]
 *                     [-p PATTERN=TARGET]... [-x PATTERN] FUNCTION <LISTING
 *
 * Prints the most instructions that FUNCTION can run, with all that it calls,
 * or fails if that has no bound. Every branch is taken to go either way.
 *
 *   -c  Cold functions, which are not entered and count for nothing.
 *   -i  FILE:LINE of the indirect calls to treat likewise. Any other fails.
 *   -p  FILE:LINE of indirect calls that go to the function TARGET.
 *   -v  Prints the path as well.
 *   -x  Functions such that no path which calls one of them counts.
 */
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "../../bench/bound/listing.h"
#include "../../bench/bound/path.h"

#define POINTERS_MOST 8

static struct {
	const char *source;
	const char *target;
} pointers[POINTERS_MOST];
static size_t pointer_count;

static struct listing listing;
static const char *cold_functions = "";
static const char *left_out_functions = "";
static const char *known_indirect;

static const struct instruction *entry_of(const char *function)
{
	for (size_t i = 0; i < listing.count; i++) {
		if (!strcmp(listing.instructions[i].function, function))
			return &listing.instructions[i];
	}
	errx(EXIT_TROUBLE, "no function %s in the listing", function);
}

static void pointer_add(char *text)
{
	if (pointer_count == POINTERS_MOST || !strchr(text, '='))
		errx(EXIT_TROUBLE, "-p takes PATTERN=TARGET, up to %d times",
		     POINTERS_MOST);
	pointers[pointer_count].source = strsep(&text, "=");
	pointers[pointer_count++].target = text;
}

static struct destination enter(const struct instruction *at)
{
	if (matches(at->function, left_out_functions))
		return (struct destination){ .kind = DESTINATION_LEFT_OUT };
	return (struct destination){ DESTINATION_ENTERED, .at = at };
}

static struct destination follow_pointer(const struct instruction *from)
{
	for (size_t i = 0; i < pointer_count; i++) {
		if (matches(from->source, pointers[i].source))
			return enter(entry_of(pointers[i].target));
	}
	if (!known_indirect || !matches(from->source, known_indirect))
		return destination_refused("unknown indirect jump");
	return (struct destination){ .kind = DESTINATION_SKIPPED };
}

static struct destination follow(const struct instruction *from)
{
	const struct instruction *target;

	if (from->indirect)
		return follow_pointer(from);
	target = listing_find(&listing, from->target);
	if (!target)
		return destination_refused("jump out of the listing");
	if (matches(target->function, cold_functions))
		return (struct destination){ .kind = DESTINATION_SKIPPED };
	return enter(target);
}

int main(int argc, char **argv)
{
	bool verbose = false;
	struct path path;
	int option;

	while ((option = getopt(argc, argv, "c:i:p:vx:")) != -1) {
		if (option == 'c')
			cold_functions = optarg;
		else if (option == 'i')
			known_indirect = optarg;
		else if (option == 'p')
			pointer_add(optarg);
		else if (option == 'v')
			verbose = true;
		else if (option == 'x')
			left_out_functions = optarg;
		else
			return EXIT_TROUBLE;
	}
	if (optind != argc - 1)
		errx(EXIT_TROUBLE, "name one function");

	listing = listing_read(stdin);
	path = path_find(entry_of(argv[optind]), follow);
	if (path.refusal)
		errx(1, "%s", path.refusal);
	if (verbose)
		path_print(&path);
	printf("%ld\n", path.length);
	path_free(&path);
	return 0;
}
