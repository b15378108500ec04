// SPDX-License-Identifier: MIT
/*
 * Correct uses of pools, about which checked mode, Memcheck and
 * AddressSanitizer must all stay silent.
 */
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <tlsf.h>

#include "../pool/payload.h"
#include "../support/random.h"
#include "../support/tap.h"

#define KIB ((size_t)1024)
#define SLOTS 64

static char buffer[256 * KIB];
static char spare[64 * KIB];

struct slot {
	unsigned char *ptr;
	size_t size;
};

static void *slot_take(void *pool, size_t size, uint64_t *seed)
{
	size_t align = (size_t)1 << random_below(seed, 10);
	void *ptr;

	switch (random_below(seed, 4)) {
	case 0:
		ptr = memalign_ex(align, size, pool);
		require(!((uintptr_t)ptr % align));
		return ptr;
	case 1:
		ptr = calloc_ex(size, 1, pool);
		require(!ptr || all_bytes_are(ptr, size, 0));
		return ptr;
	default:
		return malloc_ex(size, pool);
	}
}

static void slot_step(void *pool, struct slot *slot, uint64_t *seed)
{
	size_t size = random_below(seed, (size_t)4 << random_below(seed, 12));
	size_t choice = random_below(seed, 4);
	unsigned char *ptr = NULL;

	require(all_bytes_are(slot->ptr, slot->size, slot->size));
	if (!slot->ptr) {
		ptr = slot_take(pool, size, seed);
	} else if (choice == 0) {
		tlsf_pool_free_deferred(pool, slot->ptr);
	} else if (choice == 1 || !size) {
		free_ex(slot->ptr, pool);
	} else {
		ptr = realloc_aligned_ex(slot->ptr, choice == 2 ? 1 : 64, size,
					 pool);
		if (!ptr)
			return;
		require(choice == 2 || !((uintptr_t)ptr % 64));
		require(all_bytes_are(ptr,
				      size < slot->size ? size : slot->size,
				      slot->size));
	}
	slot->ptr = ptr;
	slot->size = malloc_usable_size_ex(ptr, pool);
	require(!ptr || slot->size >= size);
	if (ptr)
		memset(ptr, (int)slot->size, slot->size);
}

/* Random requests of every kind. Leaves the pool as empty as it was. */
static void churn(void *pool, int steps)
{
	struct slot slots[SLOTS] = { 0 };
	struct tlsf_stats before, after;
	uint64_t seed = (uint64_t)steps;

	tlsf_pool_stats(pool, &before);
	for (int step = 0; step < steps; step++) {
		slot_step(pool, &slots[random_below(&seed, SLOTS)], &seed);
		require(step % 64 || !tlsf_pool_check(pool));
	}
	for (int i = 0; i < SLOTS; i++)
		free_ex(slots[i].ptr, pool);
	tlsf_pool_reclaim(pool, SIZE_MAX);
	tlsf_pool_stats(pool, &after);
	require(after.blocks == before.blocks);
	require(after.capacity != before.capacity || after.used == before.used);
	require(!tlsf_pool_check(pool));
}

/* Uses a pool, and leaves some blocks in it for good. */
static void litter(void *pool)
{
	churn(pool, 100);
	for (size_t size = 0; size < 300; size += 30)
		require(malloc_ex(size, pool));
}

static __attribute__((noinline)) void use_as_plain_memory(void *memory,
							  size_t size)
{
	memset(memory, 7, size);
	require(all_bytes_are(memory, size, 7));
}

static void test_fixed(void)
{
	for (size_t size = 4 * KIB; size <= sizeof(buffer); size *= 4) {
		tlsf_pool_init(buffer + 1, size - 1);
		churn(buffer + 1, 4000);
	}
}

static void test_promised_sizes(void)
{
	size_t largest = init_memory_pool(sizeof(buffer), buffer);
	void *ptr;

	churn(buffer, 500);
	ptr = malloc_ex(largest, buffer);
	require(ptr);
	use_as_plain_memory(ptr, largest);
	free_ex(ptr, buffer);
	require(tlsf_pool_largest(buffer) == largest);
	require(!malloc_ex(largest + 1, buffer));

	/* Only the freed block after it can make this one so large. */
	ptr = malloc_ex(100, buffer);
	free_ex(malloc_ex(100, buffer), buffer);
	require(realloc_ex(ptr, largest, buffer) == ptr);
	free_ex(ptr, buffer);
	tlsf_pool_set_default(NULL);
}

static void test_mapped(void)
{
	for (size_t limit = 0; limit <= 96 * KIB; limit += 96 * KIB) {
		void *pool = tlsf_pool_create(4 * KIB, limit, 0);

		churn(pool, 3000);
		tlsf_pool_trim(pool);
		litter(pool);
		destroy_memory_pool(pool);
	}
}

static void *grow_from(size_t *size, void *pool)
{
	*size += 4 * KIB;
	return malloc_ex(*size, pool);
}

static void test_grown_from_another_pool(void)
{
	void *outer = tlsf_pool_create(0, 0, 0);

	tlsf_pool_init(spare, 4 * KIB);
	require(!tlsf_pool_set_grow(spare, grow_from, outer));
	churn(spare, 2000);
	litter(spare);
	destroy_memory_pool(spare);
	destroy_memory_pool(outer);
}

static void test_nested(void)
{
	char *middle, *inner;

	tlsf_pool_init(buffer, sizeof(buffer));
	middle = malloc_ex(128 * KIB, buffer);
	tlsf_pool_init(middle, 64 * KIB);
	tlsf_pool_init(middle + 64 * KIB, 64 * KIB);
	inner = malloc_ex(16 * KIB, middle);
	tlsf_pool_init(inner, 16 * KIB);
	litter(inner);
	litter(middle);
	litter(middle + 64 * KIB);
	free_ex(middle, buffer);
	churn(buffer, 1000);
}

/* These are left for the search for leaks at exit. */
static void test_nested_and_kept(void)
{
	static char outer[32 * KIB];
	static void *volatile kept[2];

	tlsf_pool_init(outer, sizeof(outer));
	kept[0] = malloc_ex(8 * KIB, outer);
	tlsf_pool_init(kept[0], 8 * KIB);
	kept[1] = malloc_ex(100, kept[0]);
	require(kept[1]);
}

static void test_nest_enlarged(void)
{
	char *inner, *block;

	tlsf_pool_init(buffer, sizeof(buffer));
	inner = malloc_ex(8 * KIB, buffer);
	tlsf_pool_init(inner, 8 * KIB);
	block = malloc_ex(100, inner);
	require(realloc_ex(inner, 64 * KIB, buffer) == inner);
	require(add_new_area(inner + 8 * KIB, 56 * KIB, inner) != (size_t)-1);
	litter(inner);
	use_as_plain_memory(block, 100);
	free_ex(block, inner);

	destroy_memory_pool(inner);
	block = malloc_ex(100, buffer);
	inner = realloc_ex(inner, 128 * KIB, buffer);
	use_as_plain_memory(inner, 128 * KIB);
	free_ex(inner, buffer);
	free_ex(block, buffer);
}

static void test_made_again(void)
{
	for (size_t offset = 0; offset < 3000; offset += 333) {
		tlsf_pool_init(buffer + offset, 32 * KIB);
		litter(buffer + offset);
		tlsf_pool_init(buffer + offset, 32 * KIB);
		litter(buffer + offset);
	}
	tlsf_pool_init(buffer, sizeof(buffer));
}

static __attribute__((noinline)) void drop_on_stack(int depth)
{
	char local[16 * KIB];

	if (depth)
		drop_on_stack(depth - 1);
	tlsf_pool_init(local, sizeof(local));
	litter(local);
}

static __attribute__((noinline)) void use_the_stack(void)
{
	char local[64 * KIB];

	use_as_plain_memory(local, sizeof(local));
}

static void test_dropped_on_stack(void)
{
	drop_on_stack(2);
	use_the_stack();
	drop_on_stack(1);
	use_the_stack();
}

static void test_dropped_with_its_memory(void)
{
	char *memory = malloc(32 * KIB);
	char *mapping = mmap(NULL, 64 * KIB, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	tlsf_pool_init(memory, 32 * KIB);
	litter(memory);
	free(memory);
	tlsf_pool_init(mapping, 64 * KIB);
	litter(mapping);
	require(!munmap(mapping, 64 * KIB));
}

static void test_destroyed(void)
{
	tlsf_pool_init(buffer, 8 * KIB);
	add_new_area(spare, sizeof(spare), buffer);
	litter(buffer);
	destroy_memory_pool(buffer);
	use_as_plain_memory(buffer, 8 * KIB);
	use_as_plain_memory(spare, sizeof(spare));

	tlsf_pool_init(buffer, 8 * KIB);
	require(!tlsf_pool_set_mmap(buffer, 0, 0));
	require(malloc_ex(100 * KIB, buffer));
	litter(buffer);
	destroy_memory_pool(buffer);
	destroy_memory_pool(buffer);
	use_as_plain_memory(buffer, 8 * KIB);
}

/* As ROS 2 does, with every copy of its allocator. */
static void test_destroyed_and_carried_on(void)
{
	char *blocks[20];

	init_memory_pool(sizeof(buffer), buffer);
	for (int i = 0; i < 20; i++) {
		blocks[i] = tlsf_calloc(1, 100);
		destroy_memory_pool(buffer);
		if (i % 2)
			blocks[i - 1] = tlsf_realloc(blocks[i - 1], 500);
		churn(buffer, 10);
	}
	destroy_memory_pool(buffer);
	for (int i = 0; i < 20; i++) {
		require(all_bytes_are(blocks[i], 100, 0));
		tlsf_free(blocks[i]);
	}
	destroy_memory_pool(buffer);
	tlsf_pool_set_default(NULL);
	use_as_plain_memory(buffer, sizeof(buffer));
}

static void test_area_removed(void)
{
	tlsf_pool_init(buffer, 8 * KIB);
	add_new_area(spare, sizeof(spare), buffer);
	churn(buffer, 1000);
	require(!tlsf_pool_remove_area(buffer, spare, sizeof(spare)));
	use_as_plain_memory(spare, sizeof(spare));
	churn(buffer, 100);
}

static int fill_block(void *ptr, size_t size, int used, void *count)
{
	if (used) {
		memset(ptr, 0, size);
		++*(int *)count;
	}
	return 0;
}

static void test_walked(void)
{
	int count = 0;

	tlsf_pool_init(buffer, sizeof(buffer));
	litter(buffer);
	tlsf_pool_walk(buffer, fill_block, &count);
	require(count == 10);
	destroy_memory_pool(buffer);
}

static void test_earlier_default(void)
{
	void *first = tlsf_malloc(100);
	void *second;

	init_memory_pool(sizeof(spare), spare);
	second = tlsf_malloc(100);
	init_memory_pool(sizeof(buffer), buffer);
	first = tlsf_realloc(first, 1000);
	use_as_plain_memory(first, 1000);
	tlsf_free(first);
	tlsf_pool_set_default(NULL);
	tlsf_free(second);
	require(!tlsf_pool_check(spare));
}

static void *trade_blocks(void *pool)
{
	static void *traded;

	for (size_t i = 1; i < 2000; i++) {
		void *ptr = realloc_ex(calloc_ex(i % 200, 1, pool), i, pool);

		ptr = __atomic_exchange_n(&traded, ptr, __ATOMIC_ACQ_REL);
		if (i % 2)
			tlsf_pool_free_deferred(pool, ptr);
		else
			free_ex(ptr, pool);
		if (i % 100 == 0 && tlsf_pool_check(pool))
			return pool;
	}
	return NULL;
}

static void test_threads(void)
{
	void *pool = tlsf_pool_create(0, 0, TLSF_POOL_THREAD_SAFE);
	pthread_t threads[3];
	void *damaged;

	for (int i = 0; i < 3; i++)
		require(!pthread_create(&threads[i], NULL, trade_blocks, pool));
	for (int i = 0; i < 3; i++)
		require(!pthread_join(threads[i], &damaged) && !damaged);
	destroy_memory_pool(pool);
}

static void test_made_empty(void)
{
	void *ptr;

	require(!tlsf_pool_init_empty(spare, 8 * KIB));
	require(add_new_area(buffer, sizeof(buffer), spare) != (size_t)-1);
	ptr = calloc_ex(100, KIB, spare);
	require(ptr && all_bytes_are(ptr, 100 * KIB, 0));
	free_ex(ptr, spare);
	require(!tlsf_pool_check(spare));
	destroy_memory_pool(spare);
}

int main(void)
{
	tap_run("fixed pools", test_fixed);
	tap_run("the sizes that a pool promises", test_promised_sizes);
	tap_run("pools that grow by mmap", test_mapped);
	tap_run("a pool that grows from another", test_grown_from_another_pool);
	tap_run("nested pools", test_nested);
	tap_run("a nested pool kept to the end", test_nested_and_kept);
	tap_run("a nested pool enlarged", test_nest_enlarged);
	tap_run("pools made over others", test_made_again);
	tap_run("a pool made empty", test_made_empty);
	tap_run("pools dropped on the stack", test_dropped_on_stack);
	tap_run("pools dropped with their memory",
		test_dropped_with_its_memory);
	tap_run("buffers reused after destroy", test_destroyed);
	tap_run("carrying on after destroy", test_destroyed_and_carried_on);
	tap_run("an area reused after removal", test_area_removed);
	tap_run("blocks written during a walk", test_walked);
	tap_run("blocks of earlier default pools", test_earlier_default);
	tap_run("threads", test_threads);
	return tap_done();
}
