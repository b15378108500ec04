// SPDX-License-Identifier: MIT
/* The heaps as firmware builds them: a linked table, and the ports' calls. */
#include <internal/heaps.h>

#include "../../pool/inspect.h"

#define SIZE 4096

enum {
	DEFAULT,
	BAD,
	SECOND,
	NONE
};

static _Alignas(16) char memory[4][SIZE];
static int depth, misuses;

const struct tlsf_heap_entry tlsf_heap_table[] = {
	{ memory[0], SIZE, 0 },
	{ memory[1], 8, 5 },
	{ memory[3], SIZE, 6 },
	{ memory[3] + SIZE / 2, SIZE / 2, 10 },
	{ memory[2] + SIZE / 2, SIZE, 11 },
	{ memory[2], SIZE, 6 },
	{ memory[2], SIZE, 0 },
	{ memory[2], 8, 12 },
	{ memory[2], SIZE, 13 },
	{ NULL, 0, 0 },
};

static unsigned long lock(void *context)
{
	(void)context;
	require(!depth++);
	return 0;
}

static void unlock(void *context, unsigned long state)
{
	(void)context;
	(void)state;
	require(!--depth);
}

const struct tlsf_lock tlsf_heap_lock = { lock, unlock };

static void test_table(void)
{
	require(tlsf_heap_lookup(0) == DEFAULT);
	require(tlsf_heap_lookup(5) == -1 && tlsf_heap_lookup(6) == SECOND);
	require(!tlsf_heap_malloc(BAD, 1));
}

/* Two overlap a heap, two have a used id, and the last has no index left. */
static void test_refused_entries(void)
{
	for (int index = NONE; index <= 8; index++)
		require(tlsf_heap_space_unused(index) == -1);
	require(tlsf_heap_lookup(13) == -1 && is_intact(memory[3]));
	require(tlsf_heap_install(memory[2], SIZE, 13) == -1);
}

static void test_memalign(void)
{
	void *ptr = tlsf_heap_memalign(SECOND, 256, 100);

	require(is_within(ptr, memory[3], SIZE) && is_multiple(ptr, 256));
	require(tlsf_heap_usable_size(ptr) >= 100);
	require(!tlsf_heap_usable_size(NULL));
	require(!tlsf_heap_memalign(NONE, 256, 100));
	require(!tlsf_heap_memalign(-1, 256, 100));
	require(!tlsf_heap_memalign(SECOND, 24, 100));
	tlsf_heap_free(SECOND, ptr);
	for (size_t align = 1; align <= 64; align *= 2) {
		ptr = tlsf_heap_memalign(SECOND, align, 100);
		require(ptr && is_multiple(ptr, align));
		tlsf_heap_free(SECOND, ptr);
	}
}

/* Holes of 200, 72 and 136 bytes, in a heap that is otherwise full. */
static void test_census(void)
{
	static const size_t sizes[] = { 200, 72, 136 };
	struct heap_census census;
	void *holes[COUNT(sizes)];

	for (size_t i = 0; i < COUNT(sizes); i++) {
		holes[i] = tlsf_heap_malloc(SECOND, sizes[i]);
		require(tlsf_heap_malloc(SECOND, 1));
	}
	exhaust(memory[3]);
	for (size_t i = 0; i < COUNT(sizes); i++)
		tlsf_heap_free(SECOND, holes[i]);
	census = tlsf_heap_census(SECOND);
	require(census.free_blocks == COUNT(sizes));
	require(census.smallest - 72 < 16 && census.largest - 200 < 16);
	require(!tlsf_heap_census(NONE).free_blocks);
}

static void test_extend(void)
{
	size_t before = tlsf_heap_stats(DEFAULT).capacity;

	require(tlsf_heap_extend(memory[0] + 100, 1000));
	require(!tlsf_heap_extend(memory[0] + 100, SIZE));
	require(!tlsf_heap_extend(memory[3], SIZE));
	require(!tlsf_heap_extend(memory[2] + 8, SIZE));
	require(!tlsf_heap_extend(memory[2], 8));
	require(tlsf_heap_stats(DEFAULT).capacity == before);
	require(tlsf_heap_extend(memory[1], SIZE));
	require(tlsf_heap_stats(DEFAULT).capacity == before + SIZE);
}

static void test_second_region(void)
{
	void *first = tlsf_heap_malloc(DEFAULT, SIZE / 2);
	void *second = tlsf_heap_malloc(DEFAULT, SIZE);
	size_t others = tlsf_heap_stats(SECOND).blocks;

	require(first && second);
	first = tlsf_heap_realloc(DEFAULT, first, 10);
	second = tlsf_heap_realloc(DEFAULT, second, 10);
	require(first && second);
	tlsf_heap_free(DEFAULT, second);
	tlsf_heap_free(DEFAULT, first);
	require(!tlsf_heap_stats(DEFAULT).blocks && is_intact(memory[0]));
	require(tlsf_heap_stats(SECOND).blocks == others);
}

/* The table of lists ends the area, just before its record. */
static void test_install_over_table(void)
{
	require(tlsf_heap_install(memory[3] + SIZE - 128, 64, 7) == -1);
	require(is_intact(memory[3]));
}

static void count_misuse(enum tlsf_misuse kind, void *ptr, size_t size,
			 void *context)
{
	(void)size;
	misuses += kind == TLSF_BAD_POINTER && ptr == context;
}

static void test_foreign_size(void)
{
	require(!tlsf_pool_set_misuse_hook(memory[0], count_misuse, memory[2]));
	require(!tlsf_heap_usable_size(memory[2]) && misuses == 1);
	require(!tlsf_heap_realloc(DEFAULT, memory[2], 1) && misuses == 2);
}

static void test_peek(void)
{
	size_t free_bytes;

	require(!tlsf_heap_peek().capacity);
	free_bytes = tlsf_heap_stats(0).free;
	require(free_bytes && tlsf_heap_peek().free == free_bytes);
}

int main(void)
{
	tap_run("a peek does not start the heaps", test_peek);
	tap_run("a bad entry of the table keeps its index", test_table);
	tap_run("so does one that clashes with another", test_refused_entries);
	tap_run("aligned blocks, and their sizes", test_memalign);
	tap_run("a census of the free blocks", test_census);
	tap_run("heap 0 takes only a spare region", test_extend);
	tap_run("blocks of that region are its own", test_second_region);
	tap_run("no heap is made over a table", test_install_over_table);
	tap_run("a foreign pointer has no size", test_foreign_size);
	return tap_done();
}
