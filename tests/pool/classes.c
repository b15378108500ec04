// SPDX-License-Identifier: MIT
/*
 * The size-to-class mapping, against classes laid out one after another with no
 * bit scans. portable.sh runs this at 32 bits as well.
 */
#include <core/class.h>

#include "../support/tap.h"

struct class
{
	size_t index;
	uint64_t start;
	uint64_t width;
};

static void class_advance(struct class *class)
{
	class->index++;
	class->start += class->width;
	if (class->start == 2 * CLASS_STEPS * class->width)
		class->width *= 2;
}

/* The class of the smallest block. */
static struct class class_first(void)
{
	struct class class = { 0, 0, CLASS_GRAIN };

	while (class.start + class.width <= BLOCK_MIN)
		class_advance(&class);
	return class;
}

#define for_each_class(class, limit)                                      \
	for (struct class class = class_first(); (class).start < (limit); \
	     class_advance(&(class)))

/* A block's size is a whole number of words. */
static void test_every_size(void)
{
	for_each_class(class, WORD_BITS == 32 ? BLOCK_LIMIT : 1ull << 32)
	{
		size_t end = class.start + class.width;
		size_t wrong = 0;

		for (size_t size = class.start; size < end; size += WORD)
			wrong |= class_of(size) ^ class.index;
		require(!wrong);
	}
}

static void test_every_class(void)
{
	for_each_class(class, BLOCK_LIMIT)
	{
		require(class_of(class.start) == class.index);
		require(class_of(class.start + class.width - 1) == class.index);
		require(class.index < CLASS_COUNT);
		require(!class_is_exact(class.start) ||
			(class.width == CLASS_GRAIN &&
			 class.index < WORD_BITS));
	}
	require(class_of(BLOCK_MIN) == CLASS_FIRST);
}

static void test_rounding(void)
{
	for (size_t step = 0; step < 4096; step++) {
		const size_t requests[] = { step, REQUEST_MAX - step };

		for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
			size_t size = block_size_for(requests[i]);
			size_t padding = size - BLOCK_HEADER - requests[i];

			require(size >= BLOCK_MIN && size < BLOCK_LIMIT);
			require(!(size % BLOCK_ALIGN) && padding < size);
			require(padding < BLOCK_ALIGN || size == BLOCK_MIN);
		}
	}
}

int main(void)
{
	tap_run("every block size that 32 bits hold", test_every_size);
	tap_run("both ends of every class", test_every_class);
	tap_run("requests round up to the next block size", test_rounding);
	return tap_done();
}
