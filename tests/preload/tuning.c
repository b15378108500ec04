// SPDX-License-Identifier: MIT
/* mallopt(), malloc_trim() and the statistics calls. */
#include <stdio.h>

#include "blocks.h"
#include "kernel.h"
#include "process.h"

CASE(mallopt_accepts_every_parameter, .like_glibc = true)
{
	static const int parameters[] = { M_MXFAST,	  M_TRIM_THRESHOLD,
					  M_TOP_PAD,	  M_MMAP_THRESHOLD,
					  M_MMAP_MAX,	  M_ARENA_MAX,
					  M_CHECK_ACTION, 12345 };

	for (size_t i = 0; i < ARRAY_SIZE(parameters); i++)
		expect(mallopt(parameters[i], 1) == 1);
	use_sizes_up_to(SIZE_MAX);
}

static void keep_all_memory(void)
{
	expect(mallopt(M_TRIM_THRESHOLD, -1) == 1);
	expect(mallopt(M_MMAP_MAX, 0) == 1);
}

/* Running the code once keeps its own pages out of the count. */
static void follow_the_real_time_recipe(void)
{
	keep_all_memory();
	use_sizes_up_to(64 * KIB);
	free(take(100 * MIB));
}

static void expect_no_fault_at_any_size(uint64_t seed)
{
	const size_t count = 2000;
	void **blocks = map_table(count, sizeof(*blocks));
	unsigned int calls = all_calls_made();
	long faults = thread_faults();

	(void)seed;
	use_sizes_up_to(SIZE_MAX);
	for (size_t i = 0; i < count; i++)
		blocks[i] = take(1 + i * 16);
	for (size_t i = 0; i < count; i++)
		free(blocks[i]);
	expect_le(thread_faults() - faults, 0);
	expect_le(all_calls_made() - calls, 0);
}

CASE(mallopt_recipe_ends_page_faults, .like_glibc = true,
     .not_emulated = FAULTS_OF_QEMU)
{
	follow_the_real_time_recipe();
	expect_no_fault_at_any_size(0);
}

CASE(mallopt_recipe_holds_in_other_threads, .not_emulated = FAULTS_OF_QEMU)
{
	follow_the_real_time_recipe();
	run_threads(1, expect_no_fault_at_any_size);
}

/* ROS 2's rttest locks its memory first, so new mappings fault at once. */
CASE(taking_blocks_until_one_causes_no_fault_ends,
     .settings = { RESERVE(32M), "" }, .not_emulated = FAULTS_OF_QEMU)
{
	long faults;
	int taken = 0;

	if (mlockall(MCL_CURRENT | MCL_FUTURE) || !malloc(16 * MIB))
		skip("this user may not lock enough memory");
	keep_all_memory();
	do {
		expect_le(++taken, 256);
		faults = thread_faults();
		take(256 * KIB);
	} while (thread_faults() != faults);
}

CASE(malloc_trim_releases_interior_holes, .like_glibc = true)
{
	long long before = resident();
	struct batch batch;

	keep_all_memory();
	batch = batch_take(1000, 64 * KIB);
	batch_shrink(&batch, 50);
	expect_le(60 * MIB, resident() - before);
	expect(malloc_trim(0) == 1);
	expect_le(resident() - before, 12 * MIB + 150 * page_size());
	batch_shrink(&batch, 0);
}

static void expect_counted(size_t size)
{
	long long before = bytes_in_use();
	struct batch batch = batch_take(16 * MIB / size + 1, size);
	long long total = batch.count * size;
	struct mallinfo2 info = mallinfo2();

	expect_le(total - MIB, bytes_in_use() - before);
	expect_le(bytes_in_use() - before, total + total / 3);
	expect_le(info.uordblks + info.fordblks, info.arena);
	expect_le(info.arena + info.hblkhd, status_bytes("VmSize"));
	batch_shrink(&batch, 0);
	expect_le(bytes_in_use() - before, 5 * MIB);
}

static void expect_all_counted(uint64_t seed)
{
	(void)seed;
	for (const size_t *size = telling_sizes; *size; size++)
		if (*size >= 100)
			expect_counted(*size);
}

CASE(mallinfo2_follows_use, .like_glibc = true, .settings = { "", PLAIN })
{
	run_threads(1, expect_all_counted);
}

CASE(mallinfo_agrees_with_mallinfo2, .like_glibc = true)
{
	struct mallinfo2 wide;
	struct mallinfo narrow;

	take(100 * KIB);
	take(40 * MIB);
	wide = mallinfo2();
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
	narrow = mallinfo();
	expect(wide.hblks == 1 && narrow.hblks == 1);
	expect_le(40 * MIB, wide.hblkhd);
	expect((size_t)narrow.hblkhd == wide.hblkhd);
	expect((size_t)narrow.arena == wide.arena);
	expect((size_t)narrow.uordblks == wide.uordblks);
	expect((size_t)narrow.fordblks == wide.fordblks);
}

static bool has_number_near(const char *text, size_t bytes)
{
	while ((text = strpbrk(text, "0123456789"))) {
		char *end;

		if (strtoull(text, &end, 10) - bytes < 4 * MIB)
			return true;
		text = end;
	}
	return false;
}

/* The stream allocates as it is written to. */
CASE(malloc_info_writes_xml, .like_glibc = true)
{
	size_t length;
	char *text;
	FILE *stream = open_memstream(&text, &length);

	expect(malloc(50 * MIB));
	expect(malloc_info(1, stream) != 0);
	expect(malloc_info(0, stream) == 0);
	expect(!fclose(stream));
	expect(!strncmp(text, "<malloc version=", 16));
	expect(strstr(text, "</malloc>\n") == text + length - 10);
	expect(has_number_near(text, 50 * MIB));
}

CASE(malloc_stats_writes_to_standard_error, .like_glibc = true)
{
	char text[4096] = "";
	int ends[2];

	expect(!pipe(ends) && dup2(ends[1], STDERR_FILENO) >= 0);
	expect(malloc(50 * MIB));
	malloc_stats();
	expect(write(ends[1], "", 1) == 1);
	expect(read(ends[0], text, sizeof(text) - 1) > 0);
	expect(has_number_near(text, 50 * MIB));
}
