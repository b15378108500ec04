// SPDX-License-Identifier: MIT
/* Threads race on these numbers, and a lost update only delays the learning. */
#include "budget.h"

#include "settings.h"

#define BUDGET_MIN (2 * MIB)

/*
 * A second phase may earn this much, and each further round of releasing and
 * taking back multiplies it. So one repeat does not pin a large heap, and a
 * loop stops paying for faults after a few rounds.
 */
#define CEILING_START (32 * MIB)
#define CEILING_FACTOR 8

/* Idleness is judged over one heap call for this many bytes earned. */
#define BYTES_PER_CALL 256

struct usage usage;

enum {
	BELOW_CEILING,
	AT_CEILING,
	RELEASED_AT_CEILING
};

static struct {
	size_t earned;
	size_t ceiling; /* 0 for CEILING_START. */
	int round;
	size_t peak_resident;
	size_t calls;
	size_t least_warm; /* Since calls was 0. */
} budget;

size_t budget_earned(void)
{
	return max_size(BUDGET_MIN + peek(budget.earned),
			peek(settings.trim_threshold));
}

size_t budget_now(void)
{
	return max_size(budget_earned(), peek(usage.held) / 2 + BUDGET_MIN +
						 peek(budget.earned));
}

static size_t resident(void)
{
	return peek(usage.held) + peek(usage.warm);
}

static void budget_earn(size_t size)
{
	size_t ceiling = max_size(peek(budget.ceiling), CEILING_START);
	size_t earned = peek(budget.earned);

	if (peek(budget.round) == RELEASED_AT_CEILING) {
		ceiling = min_size(ceiling, BLOCK_LIMIT / CEILING_FACTOR) *
			  CEILING_FACTOR;
		poke(budget.ceiling, ceiling);
		poke(budget.round, BELOW_CEILING);
	}
	if (size >= excess(ceiling, earned))
		poke(budget.round, AT_CEILING);
	poke(budget.earned, earned + min_size(size, excess(ceiling, earned)));
}

/*
 * Growth to a new peak would have faulted with any budget. The rest earns twice
 * its size, since the next swing is seldom the same.
 */
void budget_note_fresh(size_t size)
{
	size_t again =
		min_size(size, excess(peek(budget.peak_resident), resident()));

	if (again)
		budget_earn(2 * min_size(again, BLOCK_LIMIT / 2));
	raise_peak(&budget.peak_resident, resident() + size);
}

void budget_note_taken(size_t size, bool was_warm)
{
	raise_peak(&usage.peak_held, bump(usage.held, size));
	if (was_warm)
		poke(budget.least_warm, min_size(peek(budget.least_warm),
						 bump(usage.warm, -size)));
}

void budget_note_given(size_t size, bool now_warm)
{
	bump(usage.held, -size);
	if (now_warm)
		bump(usage.warm, size);
}

void budget_note_released(void)
{
	if (peek(budget.round) == AT_CEILING)
		poke(budget.round, RELEASED_AT_CEILING);
}

void budget_note_refused(size_t size)
{
	raise_peak(&budget.earned,
		   min_size(peek(budget.earned) + size, peek(usage.warm)));
}

/* Half of what nobody touched for a whole period is given up. */
void budget_tick(size_t calls)
{
	size_t earned = peek(budget.earned);
	size_t idle;

	if (!earned || bump(budget.calls, calls) <
			       (CEILING_START + earned) / BYTES_PER_CALL)
		return;
	idle = excess(peek(budget.least_warm), BUDGET_MIN) / 2;
	if (idle) {
		poke(budget.earned,
		     excess(min_size(earned, peek(usage.warm)), idle));
		poke(budget.peak_resident, resident());
	}
	poke(budget.least_warm, peek(usage.warm));
	poke(budget.calls, 0);
}
