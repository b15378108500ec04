// SPDX-License-Identifier: MIT
/* Makes the graph of a function, without the paths that the rules leave out. */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "routine.h"

struct listing listing;
struct routine *routines;

struct builder {
	struct routine *routine;
	struct node **node_at; /* By place in the listing. */
};

void reject(const struct instruction *at, const char *reason, const char *name)
{
	errx(1, "%s in %s (%s at %lx, %s: %s)", reason,
	     name ? name : at->frames->names[at->frames->count - 1],
	     at->function, at->address, at->source, at->text);
}

/* GCC's "f.cold" is a part of f, which jumps there and back. */
static bool is_entry(const struct instruction *at)
{
	return (at == listing.instructions ||
		at[-1].function != at->function) &&
	       !strstr(at->function, ".cold");
}

const struct instruction *entry_named(const char *name,
				      const struct instruction *after)
{
	const struct instruction *at = after ? after + 1 : listing.instructions;

	for (; at < listing.instructions + listing.count; at++) {
		if (is_entry(at) && !strcmp(at->frames->names[0], name))
			return at;
	}
	return NULL;
}

static const struct instruction *target_of(const struct instruction *at)
{
	const struct instruction *target = listing_find(&listing, at->target);

	if (!target)
		reject(at, "jump out of the listing", NULL);
	return target;
}

/* objdump notes a call through the GOT as "# ADDRESS <name@VERSION>". */
const char *callee_name(const struct instruction *at)
{
	const char *note = strchr(at->text, '<');

	if (!at->indirect)
		return target_of(at)->frames->names[0];
	if (!note++ || !strchr(note, '@'))
		return NULL;
	return allocated(strndup(note, strcspn(note, "@")));
}

struct frames routine_stack(const struct routine *routine,
			    const struct instruction *at, size_t depth)
{
	struct frames stack = routine->callers;

	for (size_t i = 0; i < depth; i++)
		frames_push(&stack, at->frames->names[i]);
	return stack;
}

static struct frames call_stack(const struct routine *routine,
				const struct instruction *at)
{
	struct frames stack = routine_stack(routine, at, at->frames->count);
	const char *name = callee_name(at);

	if (name)
		frames_push(&stack, name);
	return stack;
}

static bool is_call(const struct routine *routine, const struct instruction *at)
{
	if (at->flow != FLOW_JUMP)
		return at->flow == FLOW_CALL;
	return at->indirect ||
	       (is_entry(target_of(at)) && target_of(at) != routine->entry);
}

/*
 * The compiler moves other instructions out of the code that they belong to, so
 * only a branch or a call shows that a path has entered a function.
 */
static bool is_outside(const struct routine *routine,
		       const struct instruction *at)
{
	struct frames stack;

	if (!at->conditional && !is_call(routine, at))
		return false;
	stack = is_call(routine, at) && !at->conditional ?
			call_stack(routine, at) :
			routine_stack(routine, at, at->frames->count);
	for (; stack.count > routine->callers.count; stack.count--) {
		if (rule_find(RULE_OUTSIDE, &stack, NULL))
			return true;
	}
	return false;
}

/* NOLINTBEGIN(misc-no-recursion): depth-first searches. */

static struct node *node_make(struct builder *builder,
			      const struct instruction *at)
{
	struct node **place = &builder->node_at[at - listing.instructions];
	struct routine *routine = builder->routine;
	struct node *node = *place;

	if (node || is_outside(routine, at))
		return node;
	node = *place = allocated(calloc(1, sizeof(*node)));
	routine->nodes[routine->count++] = node;
	node->instruction = at;
	node->calls = is_call(routine, at);
	node->returns =
		at->flow == FLOW_END || (at->flow == FLOW_JUMP && node->calls);
	if ((at->conditional ||
	     (at->flow != FLOW_JUMP && at->flow != FLOW_END)) &&
	    at + 1 < listing.instructions + listing.count &&
	    at[1].function == at->function)
		node->next[0] = node_make(builder, at + 1);
	if (at->flow == FLOW_JUMP && !node->calls)
		node->next[1] = node_make(builder, target_of(at));
	return node;
}

static bool is_marked(const struct node *node)
{
	return node && node->marked;
}

/* Cuts the edges to nodes from which there is no way to a return. */
static void cut_dead_ends(struct routine *routine)
{
	for (size_t i = 0; i < routine->count; i++)
		routine->nodes[i]->marked = routine->nodes[i]->returns;
	for (bool more = true; more;) {
		more = false;
		for (size_t i = routine->count; i--;) {
			struct node *node = routine->nodes[i];

			if (!node->marked && (is_marked(node->next[0]) ||
					      is_marked(node->next[1])))
				node->marked = more = true;
		}
	}
	for (size_t i = 0; i < 2 * routine->count; i++) {
		struct node **next = &routine->nodes[i / 2]->next[i % 2];

		if (!is_marked(*next))
			*next = NULL;
	}
	for (size_t i = 0; i < routine->count; i++)
		routine->nodes[i]->marked = false;
}

struct routine *routine_callee(const struct routine *routine,
			       const struct node *node,
			       const struct instruction *entry)
{
	const struct instruction *at = node->instruction;
	struct frames stack = routine_stack(routine, at, at->frames->count);
	struct frames callers = { .count = 0 };

	for (size_t i = 0; i < stack.count; i++) {
		if (rules_mention_caller(stack.names[i]))
			frames_push(&callers, stack.names[i]);
	}
	return routine_get(entry, &callers);
}

/* Each file has its own copy of an inline function whose address it takes. */
static long long pointer_steps(const struct routine *routine,
			       const struct node *node, const char *name)
{
	const struct instruction *entry = entry_named(name, NULL);
	long long most = NO_WAY;

	if (!entry)
		reject(node->instruction, "pointer to no function", NULL);
	for (; entry; entry = entry_named(name, entry)) {
		long long steps = routine_callee(routine, node, entry)->steps;

		most = steps > most ? steps : most;
	}
	return most;
}

static long long callee_steps(const struct routine *routine,
			      const struct node *node)
{
	const struct instruction *at = node->instruction;
	struct frames stack = call_stack(routine, at);
	const struct rule *rule;

	if (!at->indirect)
		return routine_callee(routine, node, target_of(at))->steps;
	rule = rule_find(RULE_LIBRARY, &stack, NULL);
	if (rule)
		return rule->most;
	stack = routine_stack(routine, at, at->frames->count);
	for (; !rule && stack.count > routine->callers.count; stack.count--)
		rule = rule_find(RULE_POINTER, &stack, NULL);
	if (!rule || callee_name(at))
		reject(at, "unknown indirect jump", NULL);
	return pointer_steps(routine, node, rule->function);
}

/* Lists the nodes anew. The search stops at a call that never comes back. */
static void node_visit(struct routine *routine, struct node *node)
{
	const struct instruction *at;

	if (!node || node->marked)
		return;
	at = node->instruction;
	node->marked = true;
	routine->nodes[routine->count++] = node;
	if (at->flow == FLOW_OPAQUE || at->flow == FLOW_REPEAT)
		reject(at, "unknown cost", NULL);
	if (node->calls)
		node->callee_steps = callee_steps(routine, node);
	if (node->callee_steps == NO_WAY) {
		node->callee_steps = 0;
		node->returns = false;
		if (!at->conditional)
			node->next[0] = NULL;
	}
	node_visit(routine, node->next[0]);
	node_visit(routine, node->next[1]);
}

static long long routine_build(struct routine *routine)
{
	size_t bytes = listing.count * sizeof(void *);
	struct builder builder = { routine, allocated(calloc(1, bytes)) };
	struct node *first;

	routine->nodes = allocated(calloc(1, bytes));
	first = node_make(&builder, routine->entry);
	free(builder.node_at);
	if (!first)
		return NO_WAY;
	cut_dead_ends(routine);
	routine->count = 0;
	node_visit(routine, first);
	cut_dead_ends(routine);
	loops_find(routine);
	return cost_find(routine);
}

static bool frames_equal(const struct frames *a, const struct frames *b)
{
	for (size_t i = 0; a->count == b->count && i < a->count; i++) {
		if (strcmp(a->names[i], b->names[i]) != 0)
			return false;
	}
	return a->count == b->count;
}

struct routine *routine_get(const struct instruction *entry,
			    const struct frames *callers)
{
	struct routine *routine;

	for (routine = routines; routine; routine = routine->next) {
		if (routine->entry != entry ||
		    !frames_equal(&routine->callers, callers))
			continue;
		if (!routine->steps)
			reject(entry, "recursion", NULL);
		return routine;
	}
	routine = allocated(malloc(sizeof(*routine)));
	*routine = (struct routine){ entry, *callers, .next = routines };
	routines = routine;
	routine->steps = routine_build(routine);
	return routine;
}

/* NOLINTEND(misc-no-recursion) */
