/* SPDX-License-Identifier: MIT */
/*
 * Writes, counts and checks the blocks of a workload, and keeps them in lists.
 *
 *   | next | size | stamp | ... mark ... mark ... mark |
 *
 * A block carries its own link and size, so the generator needs few tables.
 * A mark in every page and in the last byte costs the page faults that a real
 * program would take, without a memset() that would hide the allocator's time.
 */
#ifndef MIXES_BLOCK_H
#define MIXES_BLOCK_H

#include <err.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#define KIB ((uint32_t)1 << 10)
#define MIB ((uint32_t)1 << 20)
#define MIN_SIZE 16
#define MARK_STRIDE 4096

struct block {
	struct block *next;
	uint32_t size;
	uint32_t stamp;
};

_Static_assert(sizeof(struct block) <= MIN_SIZE, "the header fits any block");

/* One thread's counts. They go negative if it frees the blocks of others. */
struct tally {
	int64_t live;
	int64_t peak;
	uint64_t calls;
	uint64_t checksum;
};

/* Circular, so that one word reaches both ends. */
struct list {
	struct block *last;
};

static inline void tally_call(struct tally *tally, int64_t change)
{
	tally->calls++;
	tally->live += change;
	if (tally->live > tally->peak)
		tally->peak = tally->live;
}

/* Moves the counts of a helper thread, which must be at rest, to its owner. */
static inline void tally_merge(struct tally *tally, struct tally *helper)
{
	tally->live += helper->live;
	if (tally->live > tally->peak)
		tally->peak = tally->live;
	tally->calls += helper->calls;
	tally->checksum += helper->checksum;
	*helper = (struct tally){ 0 };
}

static inline struct block *must(void *block, uint32_t size)
{
	if (!block)
		errx(EXIT_FAILURE, "cannot allocate %u bytes", size);
	return block;
}

/* The header counts as written, but its link differs from run to run. */
static inline uint8_t block_byte(const struct block *block, uint32_t offset)
{
	return offset < MIN_SIZE ? 0 : ((const uint8_t *)block)[offset];
}

/* The mark of the last page that begins within the first @size bytes. */
static inline uint8_t block_page_mark(const struct block *block, uint32_t size)
{
	return block_byte(block, (size - 1) / MARK_STRIDE * MARK_STRIDE);
}

/* Marks the last byte, and each multiple of @stride from offset @from on. */
static inline void block_mark(struct block *block, uint32_t from,
			      uint32_t stride)
{
	uint32_t size = block->size;
	uint8_t mark = block->stamp | 1;
	uint8_t *bytes = (uint8_t *)block;

	for (from += -from & (stride - 1); from < size; from += stride)
		bytes[from] = mark;
	if (size > MIN_SIZE)
		bytes[size - 1] = mark;
}

/* Takes fresh memory into use. @stride is a power of two. */
static inline struct block *block_init(struct tally *tally, void *memory,
				       uint32_t size, uint32_t stamp,
				       uint32_t stride)
{
	struct block *block = must(memory, size);

	block->size = size;
	block->stamp = stamp;
	block_mark(block, MIN_SIZE, stride);
	tally_call(tally, size);
	return block;
}

static inline struct block *block_new(struct tally *tally, uint32_t size,
				      uint32_t stamp)
{
	return block_init(tally, malloc(size), size, stamp, MARK_STRIDE);
}

/* @block must not be in a list. */
static inline struct block *block_resize(struct tally *tally,
					 struct block *block, uint32_t size)
{
	uint32_t old = block->size;

	block = must(realloc(block, size), size);
	tally->checksum += size < old ? block_page_mark(block, size) :
					block_byte(block, old - 1);
	block->size = size;
	block_mark(block, old, MARK_STRIDE);
	tally_call(tally, (int64_t)size - old);
	return block;
}

/* The checksum is a plain sum, so the order of the threads cannot change it. */
static inline void block_free(struct tally *tally, struct block *block)
{
	uint32_t size = block->size;

	tally->checksum += (uint64_t)block->stamp * size +
			   block_page_mark(block, size) +
			   block_byte(block, size - 1);
	tally_call(tally, -(int64_t)size);
	free(block);
}

static inline void list_prepend(struct list *list, struct block *block)
{
	if (list->last) {
		block->next = list->last->next;
		list->last->next = block;
	} else {
		block->next = block;
		list->last = block;
	}
}

static inline void list_append(struct list *list, struct block *block)
{
	list_prepend(list, block);
	list->last = block;
}

/* Removes the first block of a list that is not empty. */
static inline struct block *list_take(struct list *list)
{
	struct block *first = list->last->next;

	if (first == list->last)
		list->last = NULL;
	else
		list->last->next = first->next;
	return first;
}

static inline void list_free(struct tally *tally, struct list *list)
{
	while (list->last)
		block_free(tally, list_take(list));
}

#endif
