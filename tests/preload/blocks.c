// SPDX-License-Identifier: MIT
#include "blocks.h"
#include "../support/random.h"
#include "process.h"
#include "validator.h"

#define COLOUR 0xa5
#define PAINTED_HEAD (2 * KIB)
#define PAINTED_PART 64
#define PAINT_STRIDE (4 * KIB)

const size_t telling_sizes[] = { 1,	   16,	     24,	100,
				 KIB,	   KIB + 1,  5000,	16 * KIB,
				 32 * KIB, 33 * KIB, 300 * KIB, 2 * MIB,
				 20 * MIB, 33 * MIB, 0 };

bool is_aligned(const void *block, size_t alignment)
{
	return block && (uintptr_t)block % alignment == 0;
}

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t part_length(size_t offset, size_t end)
{
	return smaller(offset ? PAINTED_PART : PAINTED_HEAD, end - offset);
}

void paint(void *block, size_t size, unsigned char colour)
{
	size_t tail = smaller(size, PAINTED_PART);
	char *bytes = block;

	for (size_t at = 0; at < size; at += PAINT_STRIDE)
		memset(bytes + at, colour, part_length(at, size));
	memset(bytes + size - tail, colour, tail);
}

static bool is_uniform(const unsigned char *bytes, size_t size,
		       unsigned char colour)
{
	return !size ||
	       (bytes[0] == colour && !memcmp(bytes, bytes + 1, size - 1));
}

bool is_painted(const void *block, size_t size, size_t kept,
		unsigned char colour)
{
	size_t tail = size - smaller(size, PAINTED_PART);
	const unsigned char *bytes = block;

	kept = smaller(size, kept);
	for (size_t at = 0; at < kept; at += PAINT_STRIDE)
		if (!is_uniform(bytes + at, part_length(at, kept), colour))
			return false;
	return kept <= tail || is_uniform(bytes + tail, kept - tail, colour);
}

bool is_zero(const void *block, size_t size)
{
	return block && is_uniform(block, size, 0);
}

void *take(size_t size)
{
	void *block = malloc(size);

	expect(block);
	paint(block, size, COLOUR);
	return block;
}

static void give_back(void *block, size_t size)
{
	expect(is_painted(block, size, size, COLOUR));
	free(block);
}

void use_sizes_up_to(size_t limit)
{
	void *blocks[ARRAY_SIZE(telling_sizes)];
	size_t count = 0;

	for (const size_t *size = telling_sizes; *size; size++)
		if (*size <= limit)
			blocks[count++] = take(*size);
	while (count--)
		give_back(blocks[count], telling_sizes[count]);
}

void expect_valid(void)
{
	const char *broken =
		tlsf_preload_validate ? tlsf_preload_validate() : NULL;

	if (broken)
		say("%s\n", broken);
	expect(!broken);
}

long long bytes_in_use(void)
{
	struct mallinfo2 info = mallinfo2();

	return (long long)info.uordblks + info.hblkhd;
}

struct batch batch_take(size_t count, size_t size)
{
	void **blocks = map_table(count, sizeof(*blocks));
	uint64_t seed = count;

	for (size_t i = 0; i < count; i++) {
		size_t place = random_below(&seed, i + 1);

		blocks[i] = blocks[place];
		blocks[place] = take(size);
	}
	return (struct batch){ blocks, count, size };
}

void batch_shrink(struct batch *batch, size_t kept)
{
	size_t count = batch->count;

	while (batch->count > kept)
		give_back(batch->blocks[--batch->count], batch->size);
	if (!kept)
		munmap(batch->blocks, count * sizeof(*batch->blocks));
}

size_t capacity(size_t size)
{
	void **newest = NULL, **block;
	size_t total = 0;

	errno = 0;
	while ((block = malloc(size))) {
		*block = newest;
		newest = block;
		total += size;
		expect_le(total, GIB);
	}
	expect(errno == ENOMEM);
	while ((block = newest)) {
		newest = *block;
		free(block);
	}
	return total;
}
