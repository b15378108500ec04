// SPDX-License-Identifier: MIT
/* heap_table, linked with a libc port. */
#include <tlsf/heap.h>

#include "tests/pool/inspect.h"

static char first[8192], fast[2048], twin[2048], slow[4096], late[2048];

const struct heap_table_t heap_table[] = {
	{ first, sizeof(first), 0 }, { fast, sizeof(fast), 20 },
	{ twin, sizeof(twin), 20 },  { twin, 10, 30 },
	{ slow, sizeof(slow), 40 },  { NULL, 0, 0 },
};

static void test_loaded(void)
{
	require(is_within(heap_malloc(4, 10), slow, sizeof(slow)));
	require(heap_lookup(0) == 0 && heap_lookup(20) == 1);
}

static void test_default(void)
{
	char *copy = strdup("text");
	bool in_first = is_within(copy, first, sizeof(first));

	free(copy);
	require(in_first);
}

static void test_bad_entries(void)
{
	require(!heap_malloc(2, 1) && !heap_malloc(3, 1));
	require(heap_lookup(30) == -1 && heap_lookup(40) == 4);
	require(heap_install(late, sizeof(late), 30) == 5);
}

int main(void)
{
	tap_run("heap_table is loaded at first use", test_loaded);
	tap_run("heap_table comes before the linker symbols", test_default);
	tap_run("a bad entry is no heap, and shifts none", test_bad_entries);
	return tap_done();
}
