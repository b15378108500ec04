// SPDX-License-Identifier: MIT
/*
 * <tlsf/heap.h>. Portable: the emulated targets run it too. Indexes are never
 * given out again, so the tests build on each other.
 */
#include <limits.h>
#include <stdarg.h>
#include <tlsf/heap.h>

#include "../../pool/inspect.h"

#define FAST 1
#define SLOW 2
#define FAST_ID 70
#define SLOW_ID (-5)

static char fast[4099], slow[256 << 10], extra[4096];
static char spare[64][2048];
static int bad_pointers;

#ifdef TESTS_ON_LIBTLSF
#define HEAPS 64
#else
#define HEAPS 8

static void test_no_default(void)
{
	static char first[32 << 10];

	require(heap_lookup(0) == -1 && !heap_malloc(0, 1));
	require(space_unused() == -1 && peak_size() == -1);
	require(heap_install(first, sizeof(first), 0) == 0);
}
#endif

static void *pool_at(int index)
{
	void *pool = heap_address_from_index(index);

	require(pool);
	return pool;
}

static size_t blocks_in(int index)
{
	require(is_intact(pool_at(index)));
	return stats_of(pool_at(index)).blocks;
}

static void test_install(void)
{
	require(heap_install(fast + 1, sizeof(fast) - 1, FAST_ID) == FAST);
	require(_heap_install(slow, sizeof(slow), SLOW_ID) == SLOW);
	require(heap_lookup(0) == 0 && heap_lookup(FAST_ID) == FAST);
	require(_heap_lookup(SLOW_ID) == SLOW && heap_lookup(FAST) == -1);
	require(_heap_address_from_index(FAST) == fast + 1);
}

static void test_used_id(void)
{
	memset(extra, 0xa5, sizeof(extra));
	require(heap_install(extra, sizeof(extra), FAST_ID) == -1);
	require(heap_install(extra, sizeof(extra), 0) == -1);
	require(all_bytes_are(extra, sizeof(extra), 0xa5));
}

static void test_bad_region(void)
{
	char *block = heap_malloc(SLOW, 4096);
	size_t layout = layout_of(slow);

	require(heap_install(NULL, 4096, 3) == -1);
	require(heap_install(extra, 0, 3) == -1);
	require(heap_install(extra, 40, 3) == -1);
	require(heap_install(extra, SIZE_MAX, 3) == -1);
	require(heap_install(slow, sizeof(slow), 3) == -1);
	require(heap_install(block + 8192, 4096, 3) == -1);
	require(heap_install(block + 2048, 4096, 3) == -1);
	require(heap_lookup(3) == -1 && layout_of(slow) == layout);
	heap_free(SLOW, block);
}

static int print_nothing(const char *format, ...)
{
	require(!format);
	return 0;
}

static void test_bad_index(void)
{
	static const int bad[] = { INT_MIN, -1, SLOW + 1, HEAPS, INT_MAX };

	for (size_t i = 0; i < COUNT(bad); i++) {
		require(!heap_malloc(bad[i], 1) && !heap_calloc(bad[i], 1, 1));
		require(!heap_realloc(bad[i], NULL, 1));
		require(heap_init(bad[i]) < 0);
		require(heap_space_unused(bad[i]) == -1);
		require(heap_peak_size(bad[i]) == -1);
		require(!heap_address_from_index(bad[i]));
		heap_free(bad[i], NULL);
		tlsf_heap_print(bad[i], print_nothing);
	}
}

static void test_own_memory(void)
{
	void *block = _heap_malloc(FAST, 1000);

	require(is_within(block, fast, sizeof(fast)));
	require(is_multiple(block, POOL_ALIGN));
	memset(block, 0xff, 1000);
	_heap_free(FAST, block);
	block = _heap_calloc(FAST, 10, 100);
	require(is_within(block, fast, sizeof(fast)));
	require(all_bytes_are(block, 1000, 0));
	require(!heap_malloc(FAST, sizeof(fast)));
	require(!heap_malloc(FAST, SIZE_MAX));
	require(!heap_calloc(FAST, SIZE_MAX / 2 + 2, 2));
	heap_free(FAST, block);
}

static void test_index_ignored(void)
{
	void *block = _heap_realloc(FAST, NULL, 100);
	void *fence = heap_malloc(FAST, 1);
	void *first = heap_malloc(0, 1);

	stamp(block, 100, 3);
	block = heap_realloc(SLOW, block, 1000);
	require(is_within(block, fast, sizeof(fast)));
	require(!heap_realloc(SLOW, block, sizeof(fast)));
	require(is_stamped(block, 100, 3) && blocks_in(FAST) == 2);
	heap_free(-1, block);
	heap_free(FAST, first);
	require(!heap_realloc(INT_MAX, fence, 0));
	require(!blocks_in(0) && !blocks_in(FAST) && !blocks_in(SLOW));
}

static void test_figures(void)
{
	int unused = _heap_space_unused(SLOW);
	void *block = heap_malloc(SLOW, 50000);

	require(heap_space_unused(SLOW) == (int)stats_of(slow).free);
	require(heap_space_unused(SLOW) < unused - 50000);
	heap_free(SLOW, block);
	require(heap_space_unused(SLOW) == unused);
	require(_heap_peak_size(SLOW) > 50000);
	require(heap_peak_size(SLOW) == (int)get_max_size(slow));
	require(_space_unused() == (int)stats_of(pool_at(0)).free);
	require(_peak_size() == (int)get_max_size(pool_at(0)));
}

static void test_added_area(void)
{
	void *block;

	require(add_new_area(extra, sizeof(extra), pool_at(FAST)) != REFUSED);
	do {
		block = heap_malloc(FAST, 500);
		require(block);
	} while (!is_within(block, extra, sizeof(extra)));
	exhaust(pool_at(FAST));
	heap_free(0, block);
	require(heap_malloc(FAST, 500) == block && !blocks_in(0));
}

static void test_init(void)
{
	int unused = heap_space_unused(SLOW);
	void *kept = heap_malloc(0, 100);
	void *queued;

	stamp(kept, 100, 4);
	require(_heap_init(FAST) == 0 && !blocks_in(FAST));
	require(heap_space_unused(FAST) > (int)sizeof(fast));

	queued = heap_malloc(SLOW, 24);
	while (heap_malloc(SLOW, 24))
		;
	tlsf_pool_free_deferred(slow, queued);
	require(heap_init(SLOW) == 0 && !blocks_in(SLOW));
	require(heap_space_unused(SLOW) == unused);
	require(heap_peak_size(SLOW) == (int)get_used_size(slow));
	require(is_stamped(kept, 100, 4));
	heap_free(0, kept);
}

static void test_deferred(void)
{
	void *queued = heap_malloc(SLOW, 24);

	tlsf_pool_free_deferred(pool_at(SLOW), queued);
	heap_free(SLOW, heap_malloc(SLOW, 100));
	require(!blocks_in(SLOW));
}

/* The index names the heap that the area was taken from, and misleads. */
static void test_lent_area(void)
{
	char *lent = heap_malloc(SLOW, 20000), *block;

	require(add_new_area(lent, 20000, pool_at(FAST)) != REFUSED);
	block = heap_malloc(FAST, 15000);
	require(is_within(block, lent, 20000));
	heap_free(SLOW, block);
	require(!blocks_in(FAST) && blocks_in(SLOW) == 1);
	require(!tlsf_pool_remove_area(pool_at(FAST), lent, 20000));
	heap_free(SLOW, lent);
}

static void test_nested(void)
{
	void *outer = heap_malloc(SLOW, 16384);
	int middle = heap_install(outer, 16384, 3);
	int inner = heap_install(heap_malloc(middle, 4096), 4096, 4);
	void *block = heap_malloc(inner, 100);

	require(middle == SLOW + 1 && inner == SLOW + 2 && block);
	require(heap_install(outer, 16384, 5) == -1);
	require(!heap_realloc(SLOW, outer, 1 << 30));
	require(heap_lookup(3) == middle && heap_lookup(4) == inner);
	heap_free(SLOW, block);
	require(!blocks_in(inner) && blocks_in(middle) == 1);

	heap_free(inner, outer);
	require(!blocks_in(SLOW) && !heap_malloc(middle, 1));
	require(!heap_malloc(inner, 1) && heap_lookup(3) == -1);

	inner = heap_install(heap_malloc(SLOW, 4096), 4096, 3);
	require(inner == SLOW + 3 && heap_init(SLOW) == 0);
	require(!heap_address_from_index(inner));
}

static void note_misuse(enum tlsf_misuse kind, void *ptr, size_t size,
			void *context)
{
	(void)size;
	bad_pointers += kind == TLSF_BAD_POINTER && ptr == context;
}

static void test_foreign_pointer(void)
{
	void *foreign = spare[0] + 64;

	require(!tlsf_pool_set_misuse_hook(pool_at(0), note_misuse, foreign));
	heap_free(FAST, foreign);
	require(!heap_realloc(FAST, foreign, 10) && bad_pointers == 2);
}

static char first_line[80], last_line[80];
static size_t lines;

/* Like a first printf(), this allocates: the lock must not be held. */
static int print_line(const char *format, ...)
{
	va_list arguments;

	heap_free(0, heap_malloc(0, 10));
	va_start(arguments, format);
	vsnprintf(lines++ ? last_line : first_line, 80, format, arguments);
	va_end(arguments);
	return 0;
}

static int describe_if_free(void *ptr, size_t size, int used, void *line)
{
	if (!used)
		snprintf(line, 80, "  %p free %d\n", ptr, (int)size);
	return 0;
}

static void test_print(void)
{
	static void *blocks[1200];
	char expected[80];

	for (size_t i = 0; i < COUNT(blocks); i++)
		blocks[i] = heap_malloc(SLOW, 24);
	for (size_t i = 0; i < COUNT(blocks); i += 2)
		heap_free(SLOW, blocks[i]);
	tlsf_pool_walk(slow, describe_if_free, expected);

	tlsf_heap_print(SLOW, print_line);
	require(lines == 602 && !strcmp(last_line, expected));
	snprintf(expected, sizeof(expected), "heap 2: id -5, %p to %p\n", slow,
		 slow + sizeof(slow));
	require(!strcmp(first_line, expected));

	lines = 0;
	tlsf_heap_print_heaps(print_line);
	require(!strncmp(first_line, "heap 0: id 0, ", 14));
	require(lines ==
		604 + free_blocks(pool_at(0)) + free_blocks(pool_at(FAST)));
}

static void test_full_table(void)
{
	for (int index = SLOW + 4; index < HEAPS; index++)
		require(heap_install(spare[index] + index, 1024, 100 + index) ==
			index);
	require(heap_install(spare[0], 2048, 99) == -1);
	require(heap_malloc(HEAPS - 1, 1) && heap_lookup(99) == -1);
}

int main(void)
{
#ifndef TESTS_ON_LIBTLSF
	tap_run("with no table or port, id 0 installs heap 0", test_no_default);
#endif
	tap_run("indexes come in order of installation", test_install);
	tap_run("a used id is refused", test_used_id);
	tap_run("a bad or overlapping region is refused", test_bad_region);
	tap_run("every call refuses a bad index", test_bad_index);
	tap_run("a heap serves from its own memory only", test_own_memory);
	tap_run("free and realloc ignore the index", test_index_ignored);
	tap_run("free bytes and peak use", test_figures);
	tap_run("a block in an added area finds its heap", test_added_area);
	tap_run("heap_init drops every block, and keeps areas", test_init);
	tap_run("a heap's calls do its deferred frees", test_deferred);
	tap_run("an area lent by another heap is the borrower's",
		test_lent_area);
	tap_run("a heap in a block lasts as long as the block", test_nested);
	tap_run("a pointer in no heap is misuse", test_foreign_pointer);
	tap_run("heap_print lists the free blocks, unlocked", test_print);
	tap_run("a full table is refused", test_full_table);
	return tap_done();
}
