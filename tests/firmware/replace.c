// SPDX-License-Identifier: MIT
/*
 * Replaces a hundred blocks of 8 to 512 bytes at random, by the way of way.h.
 * Prints the instructions of allocating and of freeing: mean, and most.
 */
#include "core/compiler.h"
#include "counter.h"
#include "tests/support/random.h"
#include "way.h"

#define BLOCKS 100
#define STEPS 4000

#define WORDS(function, a, b, c, ...)                              \
	function, ((uintptr_t[3]){ (uintptr_t)(a), (uintptr_t)(b), \
				   (uintptr_t)(c) })
#define CALL(call) WORDS(call, 0, 0, 0)

struct tally {
	unsigned long calls;
	unsigned long sum;
	unsigned long most;
};

static void *tally_call(struct tally *tally, void *call, uintptr_t words[3])
{
	unsigned long instructions = count(call, words);

	tally->calls++;
	tally->sum += instructions;
	tally->most = max_size(tally->most, instructions);
	return (void *)words[0];
}

/* The first round starts the heap and fills it, and is not counted. */
int main(void)
{
	struct tally allocs = { 0 }, frees = { 0 };
	void *blocks[BLOCKS] = { 0 };
	uint64_t seed = 1;

	way_start();
	counter_start();
	for (int step = -BLOCKS; step < STEPS; step++) {
		void **block =
			&blocks[step < 0 ? ~step :
					   (int)random_below(&seed, BLOCKS)];
		size_t size = random_size(&seed, 3, 9);

		if (!step)
			allocs = frees = (struct tally){ 0 };
		tally_call(&frees, CALL(WAY_FREE(*block)));
		*block = tally_call(&allocs, CALL(WAY_ALLOC(size)));
		if (!*block)
			return EXIT_FAILURE;
	}
	printf("%lu %lu %lu %lu\n", allocs.sum / allocs.calls, allocs.most,
	       frees.sum / frees.calls, frees.most);
	return EXIT_SUCCESS;
}
