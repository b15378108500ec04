/* SPDX-License-Identifier: MIT */
/*
 * A routine is the graph of one x86-64 function, as seen from callers that the
 * rules cannot tell apart. It is made in three steps:
 *
 *   routine.c  keeps the instructions on a way from the entry to a return
 *   loops.c    finds the loops among them, and the rule for each
 *   cost.c     finds the longest way, with every loop at its limit
 */
#ifndef BOUND_ROUTINE_H
#define BOUND_ROUTINE_H

#include "rules.h"

/* The length of a way that does not exist. */
#define NO_WAY (-1LL)

struct node {
	const struct instruction *instruction;
	struct node *next[2]; /* Falling through, and jumping. */
	bool calls;	      /* A tail call too. */
	bool returns;
	long long callee_steps;
	struct loop *loop; /* The innermost, or NULL. */
	struct memo *memos;
	bool marked;
};

/* Nodes that all lead to each other. Each round passes through the head. */
struct loop {
	struct node *head;
	struct loop *parent;
	struct loop *owner; /* Whose rounds it spends: itself, or one around. */
	struct loop *next;  /* In its routine; inner loops come first. */
	unsigned int depth;
	const char *name;
	const struct rule *rule;
	long long round;       /* The steps of the longest. */
	long long rounds_seen; /* By replay.c, as is the next. */
	bool head_seen;
};

struct routine {
	const struct instruction *entry;
	struct frames callers; /* Those that some rule mentions. */
	struct node **nodes;   /* Depth first, from the entry. */
	size_t count;
	struct loop *loops;
	long long steps; /* With all that it calls. 0 while it is being made. */
	struct routine *next;
};

extern struct listing listing;

/* Every routine so far. */
extern struct routine *routines;

/* routine.c */

struct routine *routine_get(const struct instruction *entry,
			    const struct frames *callers);

/* The routine at @entry, as called from @node. */
struct routine *routine_callee(const struct routine *routine,
			       const struct node *node,
			       const struct instruction *entry);

/* The next function called @name, after @after or NULL. */
const struct instruction *entry_named(const char *name,
				      const struct instruction *after);

/* The source name of what @at calls or jumps to, or NULL if none is known. */
const char *callee_name(const struct instruction *at);

/* The routine's callers, and then the first @depth frames of @at. */
struct frames routine_stack(const struct routine *routine,
			    const struct instruction *at, size_t depth);

_Noreturn void reject(const struct instruction *at, const char *reason,
		      const char *name);

/* loops.c */

void loops_find(struct routine *routine);
bool loop_holds(const struct loop *loop, const struct node *node);

/* cost.c */

long long cost_find(struct routine *routine);

/* replay.c */

/*
 * Follows each call in @file, a line of addresses as the listing has them, and
 * fails if it breaks a rule or the bound. Returns the steps of the longest.
 */
long long replay(struct routine *routine, const char *file);

#endif
