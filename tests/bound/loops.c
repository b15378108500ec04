// SPDX-License-Identifier: MIT
/*
 * Finds the loops of a routine, and names each by its source function.
 *
 * A loop is a largest set of nodes that all lead to each other, and its head is
 * the first of them that a search from the entry meets. The loops inside it are
 * those that remain without the head. Unlike dominators, this also serves where
 * the compiler has given a loop several ways in.
 */
#include <stdlib.h>
#include <string.h>

#include "routine.h"

bool loop_holds(const struct loop *loop, const struct node *node)
{
	const struct loop *around = node->loop;

	while (around && around != loop)
		around = around->parent;
	return around == loop;
}

/* Marks what @node leads to directly in @around, short of the head of that. */
/* NOLINTNEXTLINE(misc-no-recursion): a depth-first search. */
static void mark_after(const struct node *node, const struct loop *around)
{
	for (size_t i = 0; i < 2; i++) {
		struct node *next = node->next[i];

		if (!next || next->marked || next->loop != around ||
		    (around && next == around->head))
			continue;
		next->marked = true;
		mark_after(next, around);
	}
}

static bool leads_into(const struct node *node, const struct loop *loop)
{
	return (node->next[0] && node->next[0]->loop == loop) ||
	       (node->next[1] && node->next[1]->loop == loop);
}

/* The loop is those of the marked nodes that lead back to its head. */
static struct loop *loop_make(struct routine *routine, struct node *head)
{
	struct loop *loop = allocated(calloc(1, sizeof(*loop)));

	loop->head = head;
	loop->parent = head->loop;
	loop->depth = loop->parent ? loop->parent->depth + 1 : 0;
	loop->next = routine->loops;
	routine->loops = head->loop = loop;
	for (bool more = true; more;) {
		more = false;
		for (size_t i = routine->count; i--;) {
			struct node *node = routine->nodes[i];

			if (node->marked && node->loop != loop &&
			    leads_into(node, loop)) {
				node->loop = loop;
				more = true;
			}
		}
	}
	return loop;
}

/* A loop belongs to the innermost function that has all of its branches. */
static struct frames loop_stack(const struct routine *routine,
				const struct loop *loop)
{
	const struct instruction *first = NULL;
	size_t depth = FRAMES_MOST;

	for (size_t i = 0; i < routine->count; i++) {
		const struct instruction *at = routine->nodes[i]->instruction;
		size_t same = 1;

		if (routine->nodes[i]->loop != loop || !at->conditional)
			continue;
		first = first ? first : at;
		while (same < depth && same < at->frames->count &&
		       !strcmp(at->frames->names[same],
			       first->frames->names[same]))
			same++;
		depth = same;
	}
	if (!first)
		reject(loop->head->instruction, "endless loop", NULL);
	return routine_stack(routine, first, depth);
}

static bool node_is_of(const struct node *node, const char *function)
{
	const struct frames *frames = node->instruction->frames;
	const char *callee =
		node->calls ? callee_name(node->instruction) : NULL;

	for (size_t i = 0; i < frames->count; i++) {
		if ((node->calls || node->instruction->conditional) &&
		    name_matches(frames->names[i], function))
			return true;
	}
	return callee && name_matches(callee, function);
}

static bool loop_has(const struct routine *routine, const struct loop *loop,
		     const char *function)
{
	for (size_t i = 0; i < routine->count; i++) {
		if (routine->nodes[i]->loop == loop &&
		    node_is_of(routine->nodes[i], function))
			return true;
	}
	return false;
}

/* Comes before the inner loops have taken their nodes. */
static void loop_explain(const struct routine *routine, struct loop *loop)
{
	struct frames stack = loop_stack(routine, loop);
	const struct rule *rule = NULL;

	loop->name = stack.names[stack.count - 1];
	do {
		rule = rule_find(RULE_LOOP, &stack, rule);
		if (!rule)
			reject(loop->head->instruction, "loop", loop->name);
	} while (rule->having && !loop_has(routine, loop, rule->having));
	loop->rule = rule;
	loop->owner = loop;
	if (!loop->parent || loop->parent->rule != rule)
		return;
	if (!rule->nests)
		reject(loop->head->instruction, "nested loops", loop->name);
	loop->owner = loop->parent->owner;
}

/* In depth-first order, every head comes before the heads inside its loop. */
void loops_find(struct routine *routine)
{
	for (size_t i = 0; i < routine->count; i++) {
		struct node *node = routine->nodes[i];

		mark_after(node, node->loop);
		if (node->marked)
			loop_explain(routine, loop_make(routine, node));
		for (size_t j = 0; j < routine->count; j++)
			routine->nodes[j]->marked = false;
	}
}
