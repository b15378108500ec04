/* SPDX-License-Identifier: MIT */
/* Blocks whose contents can be checked, singly and in bulk. */
#ifndef TESTS_PRELOAD_BLOCKS_H
#define TESTS_PRELOAD_BLOCKS_H

#include "case.h"

/*
 * How much freed memory may stay resident when next to nothing is live: the
 * allocator's 32 MiB, and a margin for its tables and the thread's cache.
 */
#define KEPT_RESIDENT (40 * MIB)

/* Both sides of each border (slabs, caches, pool, own mappings), then 0. */
extern const size_t telling_sizes[];

bool is_aligned(const void *block, size_t alignment);

/*
 * paint() writes @colour all over a small block. Of a large one it writes the
 * start, the end and a part of every page. is_painted() reads the same bytes,
 * as far as @kept.
 */
void paint(void *block, size_t size, unsigned char colour);
bool is_painted(const void *block, size_t size, size_t kept,
		unsigned char colour);
bool is_zero(const void *block, size_t size);

/* malloc() that must succeed, with every page written to. */
void *take(size_t size);

/* Takes, checks and frees a block of each size up to @limit. */
void use_sizes_up_to(size_t limit);

/* Has the heap's invariants checked, if the library is the one that can. */
void expect_valid(void);

/* What mallinfo2() says the program holds. */
long long bytes_in_use(void);

/* Blocks of one size, in random order. */
struct batch {
	void **blocks;
	size_t count;
	size_t size;
};

struct batch batch_take(size_t count, size_t size);

/* Frees blocks until @kept are left. */
void batch_shrink(struct batch *batch, size_t kept);

/* Takes blocks of @size until ENOMEM, frees them and returns their bytes. */
size_t capacity(size_t size);

#endif
