// SPDX-License-Identifier: MIT
/* The heaps in firmware that links no table, lock or port. */
#include <internal/heaps.h>

#include "../../pool/inspect.h"

static _Alignas(16) char memory[2][4096];

static void test_no_heap(void)
{
	require(tlsf_heap_lookup(0) == -1 && !tlsf_heap_malloc(0, 1));
	require(!tlsf_heap_extend(memory[0], 8));
}

static void test_other_heap_first(void)
{
	void *ptr;

	require(tlsf_heap_install(memory[1], sizeof(memory[1]), 9) == 1);
	ptr = tlsf_heap_malloc(1, 100);
	require(is_within(ptr, memory[1], sizeof(memory[1])));
	tlsf_heap_free(0, ptr);
	require(!tlsf_heap_stats(1).blocks);
}

static void test_extend_makes_default(void)
{
	require(tlsf_heap_extend(memory[0], sizeof(memory[0])));
	require(tlsf_heap_address_from_index(0) == memory[0]);
}

int main(void)
{
	tap_run("there is no heap at first", test_no_heap);
	tap_run("another heap can come before heap 0", test_other_heap_first);
	tap_run("the first region makes heap 0", test_extend_makes_default);
	return tap_done();
}
