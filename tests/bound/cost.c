// SPDX-License-Identifier: MIT
/*
 * Finds the longest way through a routine whose loops are known.
 *
 * Any run is a way that passes no head twice, plus whole rounds. So a way pays
 * for all the rounds of a loop as it enters, each as long as the longest. A
 * loop of N rounds is left either during the last, or after it by a test that
 * is idle: one that makes no call and enters no loop.
 */
#include <err.h>
#include <limits.h>
#include <stdlib.h>

#include "routine.h"

/* What limits the rest of a way. */
struct way {
	const struct loop *round_of; /* It ends at this head, not a return. */
	const struct loop *idle_in;  /* It stays idle while in this loop. */
	unsigned long heads_passed;  /* Of the loops it is in, by depth. */
};

struct memo {
	struct way way;
	long long steps;
	struct memo *next;
};

static long long longer(long long a, long long b)
{
	return a > b ? a : b;
}

/* @first, and then @each so many @times. */
static long long add(long long first, long long times, long long each)
{
	if (first == NO_WAY || (times && each == NO_WAY))
		return NO_WAY;
	if (times && each > (LLONG_MAX - first) / times)
		errx(1, "the bound does not fit in 63 bits");
	return first + times * each;
}

static long long rounds_steps(const struct loop *loop, long long rounds)
{
	return add(0, rounds, loop->round);
}

/* NOLINTBEGIN(misc-no-recursion): a depth-first search. */

static long long steps_to(const struct node *from, struct node *to,
			  struct way way);

static long long steps_from(struct node *node, struct way way)
{
	long long rest = NO_WAY;
	struct memo *memo;

	if (way.idle_in && (node->calls || node->loop->owner != way.idle_in))
		return NO_WAY;
	for (memo = node->memos; memo; memo = memo->next) {
		if (memo->way.round_of == way.round_of &&
		    memo->way.idle_in == way.idle_in &&
		    memo->way.heads_passed == way.heads_passed)
			return memo->steps;
	}
	if (node->returns && !way.round_of)
		rest = 0;
	for (size_t i = 0; i < 2; i++) {
		if (node->next[i])
			rest = longer(rest, steps_to(node, node->next[i], way));
	}
	memo = allocated(malloc(sizeof(*memo)));
	*memo = (struct memo){ way, add(rest, 1, 1 + node->callee_steps),
			       node->memos };
	node->memos = memo;
	return memo->steps;
}

static long long steps_from_head(const struct loop *loop, struct way way)
{
	long long rounds = loop->rule->most, during = NO_WAY;

	if (rounds)
		during = add(steps_from(loop->head, way), 1,
			     rounds_steps(loop, rounds - 1));
	way.idle_in = loop;
	return longer(during, add(steps_from(loop->head, way), 1,
				  rounds_steps(loop, rounds)));
}

/* @from is NULL at the entry of the routine. */
static long long steps_to(const struct node *from, struct node *to,
			  struct way way)
{
	const struct loop *loop = to->loop, *entered = NULL;
	long long rounds = 0;

	if (way.round_of && to == way.round_of->head)
		return 0;
	if (way.round_of && !loop_holds(way.round_of, to))
		return NO_WAY;
	if (way.idle_in && !loop_holds(way.idle_in, to))
		way.idle_in = NULL;
	if (way.idle_in && loop && loop->owner != way.idle_in)
		return NO_WAY;
	for (; loop && !(from && loop_holds(loop, from)); loop = loop->parent) {
		if (loop->owner == loop && loop->head == to)
			entered = loop;
		else if (loop->owner == loop)
			rounds = add(rounds, 1,
				     rounds_steps(loop, loop->rule->most));
	}
	way.heads_passed &= loop ? (2UL << loop->depth) - 1 : 0;
	if (to->loop && to->loop->head == to) {
		if (way.heads_passed >> to->loop->depth & 1)
			return NO_WAY;
		way.heads_passed |= 1UL << to->loop->depth;
	}
	return add(entered ? steps_from_head(entered, way) :
			     steps_from(to, way),
		   1, rounds);
}

/* NOLINTEND(misc-no-recursion) */

long long cost_find(struct routine *routine)
{
	for (struct loop *loop = routine->loops; loop; loop = loop->next) {
		struct loop *owner = loop->owner;
		struct way way = { .round_of = loop };

		owner->round =
			longer(owner->round, steps_from(loop->head, way));
	}
	return steps_to(NULL, routine->nodes[0], (struct way){ 0 });
}
