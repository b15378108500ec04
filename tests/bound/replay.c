// SPDX-License-Identifier: MIT
/*
 * Follows real calls through the graphs. The rules are only claims, and loops
 * are named by debug information that the optimiser may have blurred. A call
 * that leaves the graph, or goes round too often, shows that one is wrong.
 */
#include <err.h>
#include <stdlib.h>

#include "routine.h"

#define END (-1UL)

struct trace {
	char *rest;
	unsigned long address; /* Of the next instruction. */
	long long steps;
};

static void trace_advance(struct trace *trace)
{
	char *start = trace->rest;

	trace->address = strtoul(start, &trace->rest, 16);
	if (trace->rest == start)
		trace->address = END;
	else
		trace->steps++;
}

static bool is_in_library(const struct trace *trace)
{
	return trace->address != END && !listing_find(&listing, trace->address);
}

static void count_rounds(const struct node *from, const struct node *to)
{
	struct loop *loop = to->loop;

	for (; loop && !(from && loop_holds(loop, from)); loop = loop->parent) {
		loop->head_seen = false;
		loop->rounds_seen = 0;
	}
	loop = to->loop;
	if (!loop || loop->head != to)
		return;
	if (loop->head_seen && ++loop->owner->rounds_seen > loop->rule->most)
		reject(to->instruction, "too many rounds", loop->name);
	loop->head_seen = true;
}

static _Noreturn void reject_step(const struct node *from,
				  const struct trace *trace)
{
	const struct instruction *to = listing_find(&listing, trace->address);

	reject(to ? to : from->instruction, "a real call is outside", NULL);
}

static const struct node *node_after(const struct node *node,
				     const struct trace *trace)
{
	for (size_t i = 0; i < 2; i++) {
		const struct node *next = node->next[i];

		if (next && next->instruction->address == trace->address)
			return next;
	}
	return NULL;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the calls are. */

static void follow(const struct routine *routine, struct trace *trace);

static void follow_call(const struct routine *routine, const struct node *node,
			struct trace *trace)
{
	const struct instruction *entry =
		listing_find(&listing, trace->address);
	long long before = trace->steps;

	if (entry)
		follow(routine_callee(routine, node, entry), trace);
	while (!entry && is_in_library(trace))
		trace_advance(trace);
	if (trace->steps - before > node->callee_steps)
		reject(node->instruction, "too long a call", NULL);
}

static void follow(const struct routine *routine, struct trace *trace)
{
	const struct node *from = NULL, *node = routine->nodes[0];

	if (routine->steps == NO_WAY ||
	    trace->address != routine->entry->address)
		reject(routine->entry, "a real call is outside", NULL);
	do {
		bool conditional = node->instruction->conditional;

		count_rounds(from, node);
		from = node;
		trace_advance(trace);
		if (conditional && node_after(node, trace))
			continue;
		if (node->calls)
			follow_call(routine, node, trace);
		if (node->returns)
			return;
	} while ((node = node_after(from, trace)));
	reject_step(from, trace);
}

/* NOLINTEND(misc-no-recursion) */

long long replay(struct routine *routine, const char *file)
{
	FILE *input = fopen(file, "r");
	long long longest = 0;
	char *line = NULL;
	size_t size = 0;

	if (!input)
		err(2, "%s", file);
	while (getline(&line, &size, input) > 0) {
		struct trace trace = { .rest = line };

		trace_advance(&trace);
		follow(routine, &trace);
		if (trace.address != END)
			errx(1, "a real call goes on after its return");
		if (trace.steps > routine->steps)
			errx(1, "a real call took %lld steps", trace.steps);
		longest = trace.steps > longest ? trace.steps : longest;
	}
	free(line);
	fclose(input);
	return longest;
}
