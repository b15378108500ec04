/* SPDX-License-Identifier: MIT */
/*
 * A model of one pool, which makes calls through the public API and compares
 * each result with what the contract allows. Every choice comes from
 * model_draw(), so a seeded test and a fuzzer can both drive it.
 */
#ifndef TESTS_POOL_MODEL_H
#define TESTS_POOL_MODEL_H

#include <stddef.h>
#include <stdint.h>

#define MODEL_ARENA_MIN 4096

/* The driver defines these two. A draw is any number below @bound. */
uint32_t model_draw(uint32_t bound);
_Noreturn void model_fail(const char *file, int line, const char *condition);

/* Starts afresh. The pool and all its areas are cut from @arena. */
void model_begin(void *arena, size_t size);

/* Makes one call, then checks the whole pool. */
void model_step(void);

/* Frees every block, and checks that all the memory came back. */
void model_end(void);

/* What has happened in all runs, to show that they reach the rare cases. */
struct model_tally {
	unsigned long refused;
	unsigned long moved;
	unsigned long spanned; /* Blocks that lay across two joined areas. */
	unsigned long grown;
	unsigned long removed;
	unsigned long reclaimed;
};

extern struct model_tally model_tally;

#endif
