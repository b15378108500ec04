// SPDX-License-Identifier: MIT
/* Real-time mode: inside a reserve, no system call and no page fault. */
#include <link.h>

#include "blocks.h"
#include "confine.h"
#include "kernel.h"
#include "process.h"
#include "traffic.h"

static struct traffic traffic;

static void touch_segment(char *start, const ElfW(Phdr) * segment)
{
	for (size_t at = 0; at < segment->p_memsz; at += KIB) {
		volatile char *byte = start + segment->p_vaddr + at;

		(void)*byte;
	}
}

static int touch_object(struct dl_phdr_info *object, size_t size, void *unused)
{
	(void)size;
	(void)unused;
	if (strstr(object->dlpi_name, "libtlsf-preload"))
		return 0;
	for (int i = 0; i < object->dlpi_phnum; i++)
		if (object->dlpi_phdr[i].p_type == PT_LOAD)
			touch_segment((char *)object->dlpi_addr,
				      &object->dlpi_phdr[i]);
	return 0;
}

/* Leaves the preload's pages, its code too, as the only ones that can fault. */
static void touch_other_code(void)
{
	dl_iterate_phdr(touch_object, NULL);
}

static void work_in_silence(uint64_t seed)
{
	long faults;

	confine(ALLOW_NOTHING);
	faults = thread_faults();
	traffic_run(&traffic, seed, 10000);
	expect_le(thread_faults() - faults, 0);
}

/* Up to 12 MB are live. */
CASE(reserve_serves_several_and_new_threads_without_the_kernel,
     .settings = { RESERVE(48M), RESERVE(48M) " " PLAIN, FIXED(48M) },
     .not_emulated = NO_SECCOMP)
{
	traffic = traffic_create(200, 19);
	touch_other_code();
	for (unsigned int threads = 1; threads <= 8; threads *= 2)
		run_threads(threads, work_in_silence);
}

static void use_every_size_in_silence(uint64_t seed)
{
	long faults;

	(void)seed;
	confine(ALLOW_NOTHING);
	faults = thread_faults();
	for (size_t size = 1; size < 80 * MIB; size += 1 + size / 4) {
		free(take(size));
		free(calloc(size, 1));
	}
	free(realloc(take(20 * MIB), 50 * MIB));
	free(memalign(16 * MIB, 100));
	malloc_trim(0);
	free(take(80 * MIB));
	expect_le(thread_faults() - faults, 0);
}

CASE(reserve_serves_every_size_without_the_kernel,
     .settings = { RESERVE(128M) }, .not_emulated = NO_SECCOMP)
{
	touch_other_code();
	run_threads(1, use_every_size_in_silence);
	run_threads(1, use_every_size_in_silence);
}

static void work(uint64_t seed)
{
	traffic_run(&traffic, seed, 5000);
}

static void *work_in_thread(void *seed)
{
	work((uintptr_t)seed);
	return NULL;
}

/* As much of the above as an emulator can show. */
CASE(reserve_is_resident_and_never_given_back, .settings = { RESERVE(64M) })
{
	unsigned int calls;
	pthread_t thread;

	traffic = traffic_create(400, 18);
	calls = all_calls_made();
	expect_le(64 * MIB, resident());
	thread = thread_start(work_in_thread, NULL);
	work(1);
	thread_finish(thread);
	traffic_clear(&traffic);
	malloc_trim(0);
	expect_le(64 * MIB, resident());
	expect_le(all_calls_made() - calls, 0);
}

/* Use peaks at 30 MB. Outgrowing the reserve would show on standard error. */
CASE(reserve_holds_a_long_run_within_its_margin, .settings = { RESERVE(44M) })
{
	traffic = traffic_create(400, 19);
	for (uint64_t seed = 0; seed < 15; seed++)
		traffic_run(&traffic, seed, 10000);
}

static struct batch handed_on;

static void take_most_of_the_reserve(uint64_t seed)
{
	size_t size = telling_sizes[3 + seed % 9];

	if (handed_on.count)
		batch_shrink(&handed_on, 0);
	handed_on = batch_take(44 * MIB / (size + size / 8), size);
}

CASE(reserve_passes_from_thread_to_thread_and_size_to_size,
     .settings = { RESERVE(64M), FIXED(64M) })
{
	for (int i = 0; i < 9; i++)
		run_threads(1, take_most_of_the_reserve);
}

CASE(reserve_is_locked, .settings = { RESERVE(4M) })
{
	void *probe = map_table(6, MIB);

	if (!status_bytes("VmLck") && mlock(probe, 6 * MIB))
		skip("this user may not lock enough memory");
	munmap(probe, 6 * MIB);
	expect_le(4 * MIB, status_bytes("VmLck"));
}

static void *early_blocks[3];
static const size_t early_sizes[] = { 100, 200 * KIB, 3 * MIB };

static void allocate_early(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(early_blocks); i++)
		early_blocks[i] = malloc(early_sizes[i]);
}

static void use_early_blocks(uint64_t seed)
{
	long faults = thread_faults();

	for (size_t i = 0; i < ARRAY_SIZE(early_blocks); i++) {
		paint(early_blocks[i], early_sizes[i], 1);
		free(early_blocks[i]);
	}
	expect_le(thread_faults() - faults, 0);
	work_in_silence(seed);
}

CASE(reserve_covers_memory_handed_out_earlier, .early = allocate_early,
     .settings = { RESERVE(32M) }, .not_emulated = NO_SECCOMP)
{
	traffic = traffic_create(400, 17);
	touch_other_code();
	run_threads(1, use_early_blocks);
}

static void allocate_huge_blocks_early(void)
{
	early_blocks[0] = malloc(40 * MIB);
	early_blocks[1] = realloc(malloc(100), 8 * MIB);
}

static void use_early_huge_blocks(uint64_t seed)
{
	long faults;

	(void)seed;
	confine(ALLOW_NOTHING);
	faults = thread_faults();
	paint(early_blocks[0], 40 * MIB, 1);
	paint(early_blocks[1], 8 * MIB, 1);
	free(early_blocks[0]);
	free(early_blocks[1]);
	free(take(40 * MIB));
	expect_le(thread_faults() - faults, 0);
}

CASE(reserve_covers_huge_blocks_handed_out_earlier,
     .early = allocate_huge_blocks_early, .settings = { FIXED(72M) },
     .not_emulated = NO_SECCOMP)
{
	expect_le(mallinfo2().arena, 72 * MIB);
	touch_other_code();
	run_threads(1, use_early_huge_blocks);
}

static void use_the_heap(void)
{
	use_sizes_up_to(2 * MIB);
}

CASE(reserve_is_faulted_in_again_after_fork, .settings = { RESERVE(32M) },
     .not_emulated = NO_SECCOMP)
{
	use_the_heap();
	run_in_child(use_the_heap);
	traffic = traffic_create(400, 17);
	touch_other_code();
	run_threads(1, work_in_silence);
}

CASE(limit_is_reached_but_not_passed,
     .settings = { "TLSF_LIMIT=64M", "TLSF_LIMIT=64M " PLAIN, FIXED(64M) })
{
	static const size_t sizes[] = { 512,	  56 * MIB, 4 * KIB,
					56 * MIB, MIB,	    60 * KIB };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t bytes = capacity(sizes[i]);

		say("blocks of %zu\n", sizes[i]);
		expect_le(56 * MIB, bytes);
		expect_le(bytes, 64 * MIB);
	}
}

static size_t replaced_size;

static void replace_in_a_full_heap(void)
{
	void *block;

	take(50 * KIB);
	block = take(replaced_size);
	for (size_t size = 8 * MIB; size > 32 * KIB; size /= 2)
		while (malloc(size))
			;
	for (int round = 0; round < 3; round++) {
		free(block);
		expect(!malloc(2 * replaced_size + MIB));
		block = take(replaced_size);
	}
}

CASE(fixed_heap_serves_again_a_size_just_freed, .settings = { FIXED(32M) })
{
	for (replaced_size = 150 * KIB; replaced_size < 24 * MIB;
	     replaced_size *= 3)
		run_in_child(replace_in_a_full_heap);
}

CASE(limit_holds_for_realloc, .settings = { "TLSF_LIMIT=64M" })
{
	void *block = take(40 * MIB);
	void *volatile same = block;

	errno = 0;
	expect(!realloc(same, 65 * MIB) && errno == ENOMEM);
	free(block);
}
