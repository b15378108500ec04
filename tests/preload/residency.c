// SPDX-License-Identifier: MIT
/* What stays resident, in programs that have made allocators hoard memory. */
#include <semaphore.h>

#include "../support/random.h"
#include "blocks.h"
#include "process.h"

static long long peak_since(long long before)
{
	return status_bytes("VmHWM") - before;
}

/* A record that lands in a frame's hole leaves it too small for the next. */
static void cycle_frames_between_records(size_t size)
{
	const size_t cycles = 2500, record = 1900;
	long long before = resident();

	for (size_t i = 0; i < cycles; i++) {
		void *frame = take(size);

		take(record);
		free(frame);
		take(record);
	}
	expect_le(peak_since(before),
		  size + 2 * cycles * record + KEPT_RESIDENT);
}

CASE(large_buffers_between_small_survivors_reuse_their_memory,
     .like_glibc = true)
{
	run_for_sizes(SIZES(1382400, 5900000, 7100000),
		      cycle_frames_between_records);
}

static void take_bursts(size_t size)
{
	long long before = resident();

	for (int burst = 0; burst < 4; burst++) {
		struct batch batch = batch_take(80 * MIB / size, size);

		batch_shrink(&batch, 0);
		expect_le(resident() - before, KEPT_RESIDENT);
	}
}

CASE(memory_falls_after_every_burst)
{
	run_for_sizes(SIZES(90 * KIB, 1200 * KIB), take_bursts);
}

static sem_t served;

static void *serve_and_sleep(void *number)
{
	uint64_t seed = (uintptr_t)number;
	void *blocks[180];

	for (int request = 0; request < 20; request++) {
		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
			blocks[i] = take(random_size(&seed, 4, 15));
		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
			free(blocks[i]);
	}
	sem_post(&served);
	for (;;)
		pause();
	return NULL;
}

CASE(idle_threads_keep_little, .like_glibc = true,
     .not_emulated = "the emulator's own threads would count")
{
	const size_t threads = 200, stack_size = 128 * KIB;
	char *stacks = map_table(threads, stack_size);
	long long before = resident();

	expect(!sem_init(&served, 0, 0));
	for (size_t i = 0; i < threads; i++) {
		thread_start_on(stacks + i * stack_size, stack_size,
				serve_and_sleep, (void *)i);
		sem_wait(&served);
	}
	malloc_trim(0);
	expect_le(resident() - before, threads * 300 * KIB);
}

/* Frees all but one block in @odds, at random, and counts the survivors. */
static size_t thin_out(void **blocks, size_t count, unsigned int odds)
{
	uint64_t seed = count;
	size_t survivors = 0;

	for (size_t i = 0; i < count; i++) {
		if (random_below(&seed, odds))
			free(blocks[i]);
		else
			survivors++;
	}
	return survivors;
}

/*
 * Survivors pin slabs of a size that is never asked for again. Slabs have that
 * price, so the bound is loose: it takes giving back the pages between them.
 */
CASE(peak_is_bounded_when_sizes_drift_and_a_few_blocks_survive,
     .like_glibc = true, .settings = { "", PLAIN })
{
	const size_t phase = 16 * MIB, smallest = 30;
	void **blocks = map_table(phase / smallest, sizeof(*blocks));
	long long before = resident();
	size_t live = phase;

	if (page_size() > 4 * KIB)
		skip("nearly every page this large holds a survivor");
	for (size_t size = smallest; size < 1000;
	     size += size < 250 ? 16 : 80) {
		for (size_t i = 0; i < phase / size; i++)
			blocks[i] = take(size);
		live += thin_out(blocks, phase / size, 100) * size;
	}
	expect_le(peak_since(before), 7 * live + 16 * MIB);
}

static void trim_between_survivors(size_t size)
{
	size_t count = 64 * MIB / size, survivors;
	void **blocks = map_table(count, sizeof(*blocks));
	long long before = resident();

	for (size_t i = 0; i < count; i++)
		blocks[i] = take(size);
	survivors = thin_out(blocks, count, 20);
	malloc_trim(0);
	expect_le(resident() - before,
		  survivors * (size + 3 * page_size()) + 4 * MIB);
}

CASE(malloc_trim_releases_the_pages_between_survivors, .like_glibc = true)
{
	run_for_sizes(SIZES(4200, 7000, 20000), trim_between_survivors);
}

static void decode_images(size_t size)
{
	long long before = resident();

	expect(mallopt(M_MMAP_THRESHOLD, 96 * KIB) == 1);
	expect(mallopt(M_TRIM_THRESHOLD, 192 * KIB) == 1);
	for (int image = 0; image < 4; image++) {
		struct batch buffers = batch_take(3, size);

		take(280);
		batch_shrink(&buffers, 0);
	}
	expect_le(resident() - before, 4 * MIB);
}

CASE(low_thresholds_give_freed_buffers_back_at_once, .like_glibc = true)
{
	run_for_sizes(SIZES(3 * MIB, 20 * MIB), decode_images);
}

static void double_buffers(size_t largest)
{
	long faults = thread_faults();

	for (int round = 0; round < 40; round++) {
		char *buffer = NULL;

		for (size_t size = largest >> 18; size <= largest; size *= 2) {
			buffer = realloc(buffer, size);
			expect(buffer);
			paint(buffer + size / 2, size - size / 2, 1);
		}
		free(buffer);
	}
	expect_le(thread_faults() - faults, 10 * largest / page_size());
}

/* With 32 bits, glibc maps every buffer this large afresh. */
CASE(a_buffer_that_doubles_again_and_again_is_faulted_in_seldom,
     .like_glibc = sizeof(long) == 8, .not_emulated = FAULTS_OF_QEMU)
{
	run_for_sizes(SIZES(5 * MIB, 14 * MIB), double_buffers);
}

/* A little over half is kept, which tempts an allocator to do nothing. */
static size_t a_little_over_half(size_t size)
{
	return size / 2 + size / 32;
}

static void shrink_to_fit(size_t size)
{
	size_t kept = a_little_over_half(size);
	long long before = resident();

	for (size_t total = 0; total < 96 * MIB; total += size)
		expect(realloc(take(size), kept));
	malloc_trim(0);
	expect_le(resident() - before, 72 * MIB);
}

CASE(shrinking_by_realloc_gives_the_pages_back, .like_glibc = true)
{
	run_for_sizes(SIZES(MIB, 12 * MIB, 96 * MIB), shrink_to_fit);
}

static void expect_to_shrink(size_t size, size_t kept)
{
	char *block = malloc(size);

	/* A large block may be rounded to pages, the allocator's or not. */
	size_t rounding = size > 64 * KIB ? 16 * KIB + page_size() : 64;

	expect(block);
	paint(block, kept, 1);
	block = realloc(block, kept);
	expect(block && is_painted(block, kept, kept, 1));
	say("%zu to %zu\n", size, kept);
	expect_le(malloc_usable_size(block), kept + kept / 4 + rounding);
	free(block);
}

CASE(shrinking_by_realloc_leaves_little_to_spare, .like_glibc = true,
     .settings = { "", PLAIN })
{
	for (size_t size = 900; size < 200 * MIB; size = size * 7 / 3) {
		expect_to_shrink(size, size / 10);
		if (size > 8 * KIB)
			expect_to_shrink(size, a_little_over_half(size));
	}
}
