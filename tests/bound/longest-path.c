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
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "listing.h"

/* The longest way from one instruction to the return of its function. */
struct way {
	const struct instruction *callee;
	const struct instruction *then;
	int64_t length; /* 0 until it is known, and negative if left out. */
	bool entered;
};

#define POINTERS_MOST 8
#define LEFT_OUT (-((int64_t)1 << 32))

static struct {
	const char *source;
	const char *target;
} pointers[POINTERS_MOST];
static size_t pointer_count;

static struct listing listing;
static struct way *ways;
static const char *cold_functions = "";
static const char *left_out_functions = "";
static const char *known_indirect;

static _Noreturn void reject(const struct instruction *at, const char *reason)
{
	errx(1, "%s in %s at %lx %s: %s", reason, at->function, at->address,
	     at->source, at->text);
}

static const struct instruction *entry_of(const char *function)
{
	for (size_t i = 0; i < listing.count; i++) {
		if (!strcmp(listing.instructions[i].function, function))
			return &listing.instructions[i];
	}
	errx(2, "no function %s in the listing", function);
}

static void pointer_add(char *text)
{
	if (pointer_count == POINTERS_MOST || !strchr(text, '='))
		errx(2, "-p takes PATTERN=TARGET, up to %d times",
		     POINTERS_MOST);
	pointers[pointer_count].source = strsep(&text, "=");
	pointers[pointer_count++].target = text;
}

/* Where a jump or call goes, or NULL if that is not to be entered. */
static const struct instruction *target_of(const struct instruction *from)
{
	const struct instruction *target;

	if (from->indirect) {
		for (size_t i = 0; i < pointer_count; i++) {
			if (matches(from->source, pointers[i].source))
				return entry_of(pointers[i].target);
		}
		if (!known_indirect || !matches(from->source, known_indirect))
			reject(from, "unknown indirect jump");
		return NULL;
	}
	target = listing_find(&listing, from->target);
	if (!target)
		reject(from, "jump out of the listing");
	return matches(target->function, cold_functions) ? NULL : target;
}

/* NULL after a call that ends its function, and so cannot return. */
static const struct instruction *next_of(const struct instruction *from)
{
	if (from + 1 < listing.instructions + listing.count &&
	    from[1].function == from->function)
		return from + 1;
	if (from->flow != FLOW_CALL)
		reject(from, "no return");
	return NULL;
}

static struct way *way_from(const struct instruction *instruction)
{
	return &ways[instruction - listing.instructions];
}

/* NOLINTNEXTLINE(misc-no-recursion): a depth-first search. */
static int64_t longest_from(const struct instruction *at)
{
	struct way *way;

	if (!at)
		return 0;
	if (matches(at->function, left_out_functions))
		return LEFT_OUT;
	way = way_from(at);
	if (way->length)
		return way->length;
	if (way->entered || at->flow == FLOW_REPEAT)
		reject(at, "loop");
	if (at->flow == FLOW_OPAQUE)
		reject(at, "unknown cost");
	way->entered = true;

	if (at->flow == FLOW_CALL)
		way->callee = target_of(at);
	if (longest_from(way->callee) < 0 && !at->conditional)
		return way->length = LEFT_OUT;
	if (at->flow == FLOW_NEXT || at->flow == FLOW_CALL || at->conditional)
		way->then = next_of(at);
	if (at->flow == FLOW_JUMP &&
	    (!at->conditional ||
	     longest_from(target_of(at)) > longest_from(way->then)))
		way->then = target_of(at);
	if (longest_from(way->callee) < 0)
		way->callee = NULL;
	way->length = 1 + longest_from(way->callee) + longest_from(way->then);
	return way->length;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the calls are. */
static void print_way(const struct instruction *at)
{
	for (; at; at = way_from(at)->then) {
		printf("%8lx  %-16s%s\n", at->address, at->source, at->text);
		print_way(way_from(at)->callee);
	}
}

int main(int argc, char **argv)
{
	const struct instruction *entry;
	bool verbose = false;
	int64_t length;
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
			return 2;
	}
	if (optind != argc - 1)
		errx(2, "name one function");

	listing = listing_read(stdin);
	entry = entry_of(argv[optind]);
	ways = calloc(listing.count, sizeof(*ways));
	if (!ways)
		err(2, NULL);
	length = longest_from(entry);
	if (length < 0)
		reject(entry, "every path is left out");
	if (verbose)
		print_way(entry);
	printf("%lld\n", (long long)length);
	return 0;
}
