// SPDX-License-Identifier: MIT
/*
 * Finds the longest path by a depth-first search, which visits each instruction
 * once. To meet an instruction whose visit is not over is to have found a loop
 * or recursion.
 */
#include "path.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "../common/alloc.h"

/* Only damaged code has a longer path, and sums below this cannot overflow. */
#define LENGTH_MOST 1000000000

/* The longest way from one instruction to the return of its function. */
struct way {
	const struct instruction *at;
	const struct way *callee, *then;
	long length;
	bool returns; /* Some way from here does, if not the longest. */
	bool finished;
};

/* The search uses NULL for a way that does not count, and these for the ends.
 */
static const struct way returned = { .returns = true };
static const struct way stopped = { .returns = false };

static const struct way *refuse(struct path *path, const struct instruction *at,
				const char *reason)
{
	if (!path->refusal)
		path->refusal =
			xasprintf("%s in %s at %" PRIx64 "%s%s: %s", reason,
				  at->function, at->address,
				  *at->source ? " " : "", at->source, at->text);
	return NULL;
}

static void refusal_add_caller(struct path *path, const struct instruction *at)
{
	char *inner = path->refusal;

	path->refusal = xasprintf("%s\n\treached from %s at %" PRIx64, inner,
				  at->function, at->address);
	free(inner);
}

static const struct way *way_from(struct path *path,
				  const struct instruction *at);

static const struct way *way_to_target(struct path *path,
				       const struct instruction *from)
{
	struct destination destination = path->follow(from);
	const struct way *way;

	if (path->refusal || destination.kind == DESTINATION_LEFT_OUT)
		return NULL;
	if (destination.kind == DESTINATION_REFUSED)
		return refuse(path, from, destination.reason);
	if (destination.kind == DESTINATION_SKIPPED)
		return &returned;
	way = way_from(path, destination.at);
	if (path->refusal && destination.at->function != from->function)
		refusal_add_caller(path, from);
	return way;
}

/* A call that ends its function is one that the compiler knows not to return.
 */
static const struct way *way_after(struct path *path,
				   const struct instruction *at)
{
	if (!at->last)
		return way_from(path, at + 1);
	return at->flow == FLOW_CALL ? &stopped : refuse(path, at, "no return");
}

/* Makes @callee and @then the rest of @way, if that counts and is the longest.
 */
static void way_offer(struct way *way, const struct way *callee,
		      const struct way *then)
{
	if (!callee || !then)
		return;
	way->returns |= then->returns;
	if (1 + callee->length + then->length <= way->length)
		return;
	way->length = 1 + callee->length + then->length;
	way->callee = callee;
	way->then = then;
}

/* What follows a call that cannot return is unrelated code, and is not read. */
static void way_offer_call(struct path *path, struct way *way)
{
	const struct way *callee = way_to_target(path, way->at);

	if (callee)
		way_offer(way, callee,
			  callee->returns ? way_after(path, way->at) :
					    &stopped);
}

static void way_explore(struct path *path, struct way *way)
{
	const struct instruction *at = way->at;

	if (at->flow == FLOW_NEXT || at->conditional)
		way_offer(way, &returned, way_after(path, at));
	switch (at->flow) {
	case FLOW_NEXT:
		break;
	case FLOW_JUMP:
		way_offer(way, &returned, way_to_target(path, at));
		break;
	case FLOW_CALL:
		way_offer_call(path, way);
		break;
	case FLOW_RETURN:
		way_offer(way, &returned, &returned);
		break;
	case FLOW_TRAP:
		way_offer(way, &returned, &stopped);
		break;
	case FLOW_REPEAT:
		refuse(path, at, "loop");
		break;
	case FLOW_KERNEL:
		refuse(path, at, "system call");
		break;
	case FLOW_OPAQUE:
		refuse(path, at, "unknown cost");
		break;
	}
	if (way->length > LENGTH_MOST)
		refuse(path, at, "too many instructions to count");
}

static int compare_ways(const void *left, const void *right)
{
	uint64_t a = ((const struct way *)left)->at->address;
	uint64_t b = ((const struct way *)right)->at->address;

	return (a > b) - (a < b);
}

static const struct way *way_from(struct path *path,
				  const struct instruction *at)
{
	struct way key = { .at = at }, *way;
	struct way **known = tfind(&key, &path->ways, compare_ways);

	if (path->refusal)
		return NULL;
	if (known) {
		way = *known;
		if (!way->finished)
			return refuse(path, at, "loop");
	} else {
		way = xcalloc(1, sizeof(*way));
		way->at = at;
		if (!tsearch(way, &path->ways, compare_ways))
			refuse(path, at, "out of memory");
		way_explore(path, way);
		way->finished = true;
	}
	return way->length && !path->refusal ? way : NULL;
}

struct path
path_find(const struct instruction *entry,
	  struct destination (*follow)(const struct instruction *from))
{
	struct path path = { .follow = follow };

	path.start = way_from(&path, entry);
	if (path.start)
		path.length = path.start->length;
	else
		refuse(&path, entry, "every path is left out");
	return path;
}

static void way_print(const struct way *way)
{
	for (; way->at; way = way->then) {
		printf("%8" PRIx64 "  %-24s %-20s %s\n", way->at->address,
		       way->at->function, way->at->source, way->at->text);
		way_print(way->callee);
	}
}

void path_print(const struct path *path)
{
	way_print(path->start);
}

void path_free(struct path *path)
{
	tdestroy(path->ways, free);
	free(path->refusal);
}
