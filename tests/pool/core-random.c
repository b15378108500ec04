// SPDX-License-Identifier: MIT
/* Seeded random calls against the model. Link with model.c. */
#include "../support/random.h"
#include "arena.h"
#include "model.h"

#define RUNS (ARENA_SIZE / 512)
#define STEPS 1000

static uint64_t state;
static unsigned int seed, step;

uint32_t model_draw(uint32_t bound)
{
	return random_below(&state, bound);
}

void model_fail(const char *file, int line, const char *condition)
{
	printf("# seed %u, step %u\n", seed, step);
	tap_fail(file, line, condition);
}

static void run_seeds(unsigned int first, size_t arena_size)
{
	for (seed = first; seed < first + RUNS; seed++) {
		state = seed;
		step = 0;
		model_begin(arena, arena_size);
		for (; step < STEPS; step++)
			model_step();
		model_end();
	}
}

static void test_cramped(void)
{
	run_seeds(0, MODEL_ARENA_MIN);
}

static void test_roomy(void)
{
	run_seeds(RUNS, ARENA_SIZE);
}

static void test_reach(void)
{
	require(model_tally.refused && model_tally.moved);
	require(model_tally.spanned && model_tally.grown);
	require(model_tally.removed && model_tally.reclaimed);
}

int main(void)
{
	tap_run("random calls in the smallest arena", test_cramped);
	tap_run("random calls in the whole arena", test_roomy);
	tap_run("the runs reached the rare cases", test_reach);
	return tap_done();
}
