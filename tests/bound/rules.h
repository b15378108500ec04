/* SPDX-License-Identifier: MIT */
/*
 * What the machine code cannot tell, one rule a line. The first match counts.
 *
 *   outside PATH             No path that branches or calls in here counts.
 *   loop PATH ROUNDS         A loop begins at most ROUNDS rounds.
 *   nest PATH ROUNDS         So do loops that lie one in another, all told.
 *   library PATH STEPS       A function of another object takes at most STEPS.
 *   pointer PATH FUNCTION    An indirect call here goes to FUNCTION.
 *
 * A PATH names a source function, inlined or not. "a/b" is b with a anywhere
 * among its callers, "a|b" is either, and "a*" is any name that starts so.
 * "a+b" is a loop of a that has some of b in it, or a call to b.
 *
 * A test that makes a call, or has a loop, begins a round even if it fails.
 */
#ifndef BOUND_RULES_H
#define BOUND_RULES_H

#include "listing.h"

enum rule_kind {
	RULE_OUTSIDE,
	RULE_LOOP,
	RULE_LIBRARY,
	RULE_POINTER
};

struct rule {
	enum rule_kind kind;
	struct frames path;
	const char *having; /* What follows the "+", or NULL. */
	const char *function;
	long long most; /* Rounds or steps. */
	bool nests;
	struct rule *next;
};

void rules_read(const char *file);

/* The next rule of @kind, after @after or NULL, for the last of @stack. */
const struct rule *rule_find(enum rule_kind kind, const struct frames *stack,
			     const struct rule *after);

/* Whether any rule asks if @name is among the callers. */
bool rules_mention_caller(const char *name);

bool name_matches(const char *name, const char *choices);

#endif
