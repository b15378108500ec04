// SPDX-License-Identifier: MIT
/* Allocating and freeing from an interrupt while the main loop does. */
#include <tlsf/heap.h>
#include <tlsf/interrupts.h>
#include <tlsf/mini.h>

#include "contend.h"

const struct tlsf_lock tlsf_heap_lock = { tlsf_interrupts_lock,
					  tlsf_interrupts_unlock };

static uint8_t memory[8 << 10];

static void do_nothing(void)
{
}

static int interrupts_in_a_while(void)
{
	int before = contest.interrupts;

	for (volatile int i = 0; i < 2000; i++)
		;
	return contest.interrupts - before;
}

static void test_nesting(void)
{
	unsigned long outer, inner;
	int masked, unmasked;

	contest_start(do_nothing);
	outer = tlsf_interrupts_lock(NULL);
	inner = tlsf_interrupts_lock(NULL);
	tlsf_interrupts_unlock(NULL, inner);
	masked = interrupts_in_a_while();
	tlsf_interrupts_unlock(NULL, outer);
	unmasked = interrupts_in_a_while();

	outer = tlsf_interrupts_lock(NULL);
	timer_stop();
	tlsf_interrupts_unlock(NULL, outer);
	require(!masked && unmasked);
}

/* Through realloc, which lets go of the lock to copy. */
static void *pool_allocate(size_t size)
{
	return realloc_ex(calloc_ex(1, 1, memory), size, memory);
}

static void pool_release(void *ptr)
{
	free_ex(ptr, memory);
}

static void test_pool(void)
{
	tlsf_pool_init(memory, sizeof(memory));
#ifndef WITHOUT_LOCK
	require(!tlsf_pool_set_lock(memory, tlsf_interrupts_lock,
				    tlsf_interrupts_unlock, NULL));
#endif
	contend(memory, PARTY(pool_allocate, pool_release),
		PARTY(pool_allocate, pool_release));
}

static void *mini_allocate(size_t size)
{
	return uMalloc(size);
}

static void test_mini(void)
{
	HeapInit(memory, sizeof(memory));
	contend(memory, PARTY(mini_allocate, uFree),
		PARTY(mini_allocate, uFree));
}

static void *volatile handed[SLOTS];
static int handler_frees;

static void defer_one(void)
{
	void *volatile *block = &handed[contest.interrupts % SLOTS];

	handler_frees += !!*block;
	tlsf_pool_free_deferred(memory, *block);
	*block = NULL;
}

/* The main loop defers too, so that pushes are interrupted as well as pops. */
static void test_deferred(void)
{
	tlsf_pool_init(memory, sizeof(memory));
	contest_start(defer_one);
	for (size_t round = 0; contest.interrupts < INTERRUPTS; round++) {
		if (!handed[round % SLOTS])
			handed[round % SLOTS] = malloc_ex(round % 50, memory);
		tlsf_pool_free_deferred(memory, malloc_ex(round % 70, memory));
	}
	for (int slot = 0; slot < SLOTS; slot++)
		free_ex(handed[slot], memory);
	tlsf_pool_reclaim(memory, SIZE_MAX);
	require(is_intact(memory) && !stats_of(memory).blocks);
	require(!stats_of(memory).failures && handler_frees > INTERRUPTS / 2);
}

static void *heap_allocate(size_t size)
{
	return heap_malloc(1, size);
}

static void heap_release(void *ptr)
{
	heap_free(0, ptr);
}

static void test_heap(void)
{
	require(heap_install(memory, sizeof(memory), 1) == 1);
	contend(memory, PARTY(heap_allocate, heap_release),
		PARTY(pool_allocate, pool_release));
}

int main(void)
{
	tap_run("the interrupt lock masks, and nests", test_nesting);
	tap_run("a handler and the main loop share a pool", test_pool);
	tap_run("a handler and the main loop share uMalloc", test_mini);
	tap_run("a handler defers frees to a pool with no lock", test_deferred);
	tap_run("a heap and its pool handle have one lock", test_heap);
	return tap_done();
}
