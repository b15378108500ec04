// SPDX-License-Identifier: MIT
/* Blocks that are born and die together. */
#include "workload.h"

size_t run_tiny(void)
{
	uint64_t seed = 1;
	void *blocks[16];
	size_t sum = 0;

	for (int round = 0; round < 2000000; round++) {
		uint64_t bits = random_next(&seed);

		for (int i = 0; i < 16; i++, bits >>= 3)
			blocks[i] = block_new(8 + 8 * (bits & 7));
		for (int i = 16; i--;)
			sum += block_drop(blocks[i]);
	}
	return sum;
}

struct node {
	size_t size;
	struct node *left, *right;
};

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree. */
static struct node *tree_build(int depth)
{
	struct node *node = block_new(sizeof(*node) + depth % 4 * 16);

	node->left = depth ? tree_build(depth - 1) : NULL;
	node->right = depth ? tree_build(depth - 1) : NULL;
	return node;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static size_t tree_drop(struct node *node)
{
	size_t sum = 0;

	if (node->left)
		sum = tree_drop(node->left) + tree_drop(node->right);
	return sum + block_drop(node);
}

/* The same number of nodes at each depth, beside one tree that stays. */
size_t run_tree(void)
{
	struct node *lasting = tree_build(16);
	size_t sum = 0;

	for (int depth = 7; depth <= 19; depth += 4)
		for (int i = 0; i < 4 << (19 - depth); i++)
			sum += tree_drop(tree_build(depth));
	return sum + tree_drop(lasting);
}

size_t run_huge(void)
{
	uint64_t seed = 1;
	size_t sum = 0;

	for (int i = 0; i < 4; i++)
		sum += block_drop(block_new(random_size(&seed, 26, 28)));
	return sum;
}

/*
 * Each phase fills 16 MiB with blocks of its own range of sizes. One block in
 * sixteen survives it, for a random time, in the way of later phases.
 */
size_t run_fragment(void)
{
	struct population survivors = population_new(20000, 4, 5, 1);
	size_t budget = 16 * MIB, sum = 0;
	void **blocks = must(malloc(budget / 32 * sizeof(*blocks)));
	uint64_t seed = 2;

	for (int phase = 0; phase < 90; phase++) {
		unsigned int low = 5 + phase * 4 % 9;
		size_t count = 0;

		for (size_t used = 0, size; used < budget; used += size) {
			size = random_size(&seed, low, low + 2);
			blocks[count++] = block_new(size);
		}
		for (size_t i = 0; i < count; i++) {
			uint32_t at = random_below(&seed, 16 * survivors.count);
			void *dying = blocks[i];

			if (at < survivors.count) {
				dying = survivors.blocks[at];
				survivors.blocks[at] = blocks[i];
			}
			sum += block_drop(dying);
		}
	}
	free(blocks);
	return sum + population_drop(&survivors);
}
