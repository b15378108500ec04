// SPDX-License-Identifier: MIT
/* Blocks that grow through realloc(). */
#include <malloc.h>

#include "workload.h"

#define BUFFERS 1000

struct buffer {
	char *bytes;
	size_t size;
};

static struct buffer buffer_new(void)
{
	return (struct buffer){ block_new(16), 16 };
}

static void buffer_append(struct buffer *buffer, size_t more)
{
	buffer->bytes = must(realloc(buffer->bytes, buffer->size + more));
	touch(buffer->bytes, buffer->size, buffer->size + more);
	buffer->size += more;
}

static size_t buffer_drop(struct buffer *buffer)
{
	if (malloc_usable_size(buffer->bytes) < buffer->size)
		errx(EXIT_FAILURE, "a block is smaller than was asked for");
	return buffer->size + block_drop(buffer->bytes);
}

/* String builders: each takes some sixty appends, on average, then ends. */
size_t run_realloc(void)
{
	struct buffer buffers[BUFFERS];
	uint64_t seed = 1;
	size_t sum = 0;

	for (int i = 0; i < BUFFERS; i++)
		buffers[i] = buffer_new();
	for (int step = 0; step < 6000000; step++) {
		uint64_t bits = random_next(&seed);
		struct buffer *buffer = &buffers[(bits >> 32) * BUFFERS >> 32];

		buffer_append(buffer, 1 + (bits & 63));
		if (!(bits >> 8 & 63)) {
			sum += buffer_drop(buffer);
			*buffer = buffer_new();
		}
	}
	for (int i = 0; i < BUFFERS; i++)
		sum += buffer_drop(&buffers[i]);
	return sum;
}

/* One array grows by half of its size and the other by an eighth. */
size_t run_realloc_big(void)
{
	size_t sum = 0;

	for (int round = 0; round < 4; round++) {
		struct buffer fast = buffer_new(), slow = buffer_new();

		while (slow.size < 32 * MIB) {
			buffer_append(&slow, slow.size / 8);
			if (fast.size < slow.size)
				buffer_append(&fast, fast.size / 2);
		}
		sum += buffer_drop(&fast) + buffer_drop(&slow);
	}
	return sum;
}
