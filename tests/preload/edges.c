// SPDX-License-Identifier: MIT
/* What each call does at the edges of its contract. */
#include <stddef.h>
#include <stdio.h>

#include "blocks.h"
#include "kernel.h"
#include "process.h"

#define expect_refusal(call, error) \
	(errno = 0, expect(!(call)), expect(errno == (error)))

/* Keeps the compiler from warning of a size that is wrong on purpose. */
static size_t opaque(size_t value)
{
	volatile size_t copy = value;

	return copy;
}

CASE(every_block_suits_max_align_t, .like_glibc = true, EVERY_MODE)
{
	for (size_t size = 1; size < 100 * KIB; size += 1 + size / 64) {
		void *blocks[] = { malloc(size), calloc(size, 1),
				   realloc(NULL, size), memalign(1, size) };

		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
			expect(is_aligned(blocks[i], _Alignof(max_align_t)));
			expect_le(size, malloc_usable_size(blocks[i]));
			free(blocks[i]);
		}
	}
}

CASE(zero_sizes_give_distinct_blocks, .like_glibc = true, EVERY_MODE)
{
	void *blocks[] = { NULL,
			   malloc(0),
			   malloc(0),
			   calloc(0, 8),
			   calloc(8, 0),
			   realloc(NULL, 0),
			   memalign(64, 0),
			   memalign(MIB, 0),
			   valloc(0),
			   aligned_alloc(32, 0),
			   pvalloc(0) };

	expect(!posix_memalign(&blocks[0], 64, 0));
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		expect(blocks[i]);
		for (size_t other = 0; other < i; other++)
			expect(blocks[i] != blocks[other]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		free(blocks[i]);
}

CASE(null_is_no_block, .like_glibc = true)
{
	errno = EDOM;
	free(NULL);
	expect(malloc_usable_size(NULL) == 0);
	expect(errno == EDOM);
}

static void expect_too_large(size_t size)
{
	void *output = &output;

	expect_refusal(malloc(size), ENOMEM);
	expect_refusal(calloc(1, size), ENOMEM);
	expect_refusal(realloc(NULL, size), ENOMEM);
	expect_refusal(memalign(64, size), ENOMEM);
	expect_refusal(aligned_alloc(MIB, size), ENOMEM);
	expect_refusal(valloc(size), ENOMEM);
	expect_refusal(pvalloc(size), ENOMEM);
	expect(posix_memalign(&output, 64, size) == ENOMEM);
	expect(output == &output);
}

CASE(sizes_above_ptrdiff_max_fail, .like_glibc = true, EVERY_MODE)
{
	for (size_t gap = 0; gap < 64 * MIB; gap = gap * 2 + 1) {
		expect_too_large(SIZE_MAX - gap);
		expect_too_large((size_t)PTRDIFF_MAX + 1 + gap);
		if (sizeof(size_t) > 4)
			expect_too_large(PTRDIFF_MAX - gap);
	}
	use_sizes_up_to(MIB);
}

CASE(products_that_overflow_fail, .like_glibc = true)
{
	size_t root = opaque((size_t)1 << sizeof(size_t) * 4);

	expect_refusal(calloc(root, root), ENOMEM);
	expect_refusal(calloc(root + 1, root), ENOMEM);
	expect_refusal(calloc(opaque(SIZE_MAX), opaque(SIZE_MAX)), ENOMEM);
	expect_refusal(reallocarray(NULL, root, root), ENOMEM);
}

CASE(failure_is_enomem_whatever_mmap_said)
{
	static const int errors[] = { EAGAIN, EPERM, EINVAL };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		refuse_all_calls(MMAP, errors[i]);
		expect_too_large(8 * MIB);
		expect_too_large(64 * MIB);
	}
}

CASE(success_keeps_errno, .like_glibc = true, .settings = { "", PLAIN })
{
	errno = EDOM;
	for (const size_t *size = telling_sizes; *size; size++) {
		free(realloc(take(*size), 2 * *size));
		free(calloc(1, *size));
		free(memalign(4 * KIB, *size));
		expect(errno == EDOM);
	}
}

CASE(realloc_to_zero_frees, .like_glibc = true)
{
	long long before = bytes_in_use();

	errno = EDOM;
	for (int i = 0; i < 10000; i++)
		expect(!realloc(take(1000), 0));
	for (const size_t *size = telling_sizes; *size; size++)
		expect(!realloc(take(*size), 0));
	expect(errno == EDOM);
	expect_le(bytes_in_use() - before, MIB);
}

CASE(failed_realloc_keeps_the_block, .like_glibc = true)
{
	for (const size_t *size = telling_sizes; *size; size++) {
		void *block = malloc(*size);

		paint(block, *size, 7);
		for (size_t gap = 0; gap < MIB; gap = gap * 8 + 7) {
			void *volatile same = block;

			expect_refusal(realloc(same, opaque(SIZE_MAX - gap)),
				       ENOMEM);
		}
		expect(is_painted(block, *size, *size, 7));
		free(block);
	}
}

CASE(realloc_keeps_all_usable_bytes, .like_glibc = true,
     .settings = { "", PLAIN })
{
	unsigned char colour = 0;

	for (const size_t *from = telling_sizes; *from; from++) {
		for (const size_t *to = telling_sizes; *to; to++) {
			void *block = malloc(*from);
			size_t usable = malloc_usable_size(block);

			paint(block, usable, ++colour);
			block = realloc(block, *to);
			expect(block && is_painted(block, usable, *to, colour));
			free(block);
		}
	}
}

/* A block that nearly fills a hole gets the rest of it too. */
CASE(realloc_keeps_the_bytes_that_a_hole_added, .like_glibc = true)
{
	static void *holes[130], *blocks[3000];

	for (size_t i = 0; i < ARRAY_SIZE(holes); i++) {
		holes[i] = take(40 * KIB + 16 * i);
		take(40 * KIB);
	}
	for (size_t i = 0; i < ARRAY_SIZE(holes); i++)
		free(holes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(2 * KIB);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		size_t usable = malloc_usable_size(blocks[i]);
		unsigned char colour = 1 + i % 255;

		paint(blocks[i], usable, colour);
		blocks[i] = realloc(blocks[i], 4 * KIB);
		expect(is_painted(blocks[i], usable, usable, colour));
		free(blocks[i]);
	}
}

CASE(realloc_stays_put_when_it_cuts_a_quarter, .settings = { "", PLAIN })
{
	for (const size_t *size = telling_sizes; *size; size++) {
		for (size_t eighths = 0; eighths <= 2; eighths++) {
			void *block = malloc(*size);
			uintptr_t address = (uintptr_t)block;
			size_t usable = malloc_usable_size(block);

			block = realloc(block, usable - usable * eighths / 8);
			expect((uintptr_t)block == address);
			free(block);
		}
	}
}

/* Small blocks taken on the way stand where the growing one would extend. */
static void expect_linear_growth(size_t goal, bool can_remap)
{
	long long copied = 0;
	char *block = take(1);

	for (size_t size = 8 * KIB; size <= goal; size += 8 * KIB) {
		unsigned int remaps = calls_made(MREMAP);
		uintptr_t address = (uintptr_t)block;

		block = realloc(block, size);
		expect(block);
		if ((uintptr_t)block != address &&
		    (!can_remap || calls_made(MREMAP) == remaps))
			copied += size;
		expect_le(copied, 16LL * size + 64 * MIB);
		if (size < 32 * MIB)
			expect(malloc(40 * KIB));
	}
	expect(block[0] == *(char *)take(1));
}

CASE(growing_to_a_gibibyte_copies_little)
{
	/* 32 bits need not have room for the block and its next home. */
	expect_linear_growth(sizeof(size_t) > 4 ? GIB : GIB / 4, true);
}

CASE(growing_without_mremap_copies_little)
{
	refuse_all_calls(MREMAP, EPERM);
	expect_linear_growth(128 * MIB, false);
}

CASE(calloc_leaves_fresh_pages_untouched, .like_glibc = true)
{
	long long before = resident();

	for (size_t size = MIB; size <= 128 * MIB; size *= 2)
		expect(calloc(size, 1));
	expect_le(resident() - before, 4 * MIB);
}

CASE(calloc_keeps_a_sparse_table_sparse_in_every_round, .like_glibc = true)
{
	const size_t size = 100 * MIB;
	long long before = resident();

	for (int round = 0; round < 8; round++) {
		char *table = calloc(size, 1);

		expect(table && !table[0] && !table[size / 2] &&
		       !table[size - 1]);
		table[0] = table[size / 2] = table[size - 1] = 1;
		expect_le(resident() - before, 12 * MIB);
		free(table);
	}
}

static void expect_zeroes_after_reuse(size_t size, bool lock)
{
	void *block = malloc(size);

	memset(block, 0xff, size);
	if (lock && mlock((char *)block + size / 2, 1))
		skip("this user may not lock memory");
	free(block);
	if (lock)
		malloc_trim(0);
	block = calloc(size, 1);
	expect(is_zero(block, size));
	free(block);
}

CASE(calloc_clears_used_memory, .like_glibc = true, .settings = { "", PLAIN })
{
	for (const size_t *size = telling_sizes; *size; size++)
		expect_zeroes_after_reuse(*size, false);
}

CASE(calloc_clears_locked_memory_that_madvise_refused, .like_glibc = true)
{
	for (const size_t *size = telling_sizes; *size; size++)
		expect_zeroes_after_reuse(*size, true);
}

CASE(posix_memalign_refuses_bad_alignments, .like_glibc = true)
{
	static const size_t bad[] = { 0,  1,	sizeof(void *) / 2, 3,
				      24, 4097, 3 * sizeof(void *), SIZE_MAX };
	void *output = &output;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		expect(posix_memalign(&output, bad[i], 8) == EINVAL);
		expect(output == &output);
	}
	expect(!posix_memalign(&output, sizeof(void *), 8));
	free(output);
}

CASE(memalign_rounds_an_odd_alignment_up, .like_glibc = true)
{
	expect(memalign(opaque(0), 8));
	for (size_t power = 4; power <= MIB; power *= 2) {
		expect(is_aligned(memalign(power - 1, 8), power));
		expect(is_aligned(memalign(power / 2 + 1, 8), power));
	}
	expect_refusal(memalign(opaque(SIZE_MAX / 2 + 2), 8), EINVAL);
}

CASE(size_plus_alignment_may_overflow, EVERY_MODE)
{
	size_t top_bit = opaque(SIZE_MAX / 2 + 1);

	for (size_t gap = 1; gap < 64 * MIB; gap *= 2)
		expect_refusal(memalign(top_bit, top_bit - gap), ENOMEM);
}

/* glibc has done so since 2.38. */
CASE(aligned_alloc_refuses_an_odd_alignment)
{
	expect_refusal(aligned_alloc(opaque(0), 48), EINVAL);
	expect_refusal(aligned_alloc(opaque(3), 48), EINVAL);
	expect_refusal(aligned_alloc(opaque(24), 48), EINVAL);
	expect(is_aligned(aligned_alloc(1, 3), 1));
	expect(is_aligned(aligned_alloc(64, 3), 64));
}

CASE(alignment_has_no_ceiling_and_padding_is_not_resident, .like_glibc = true,
     .settings = { "", PLAIN })
{
	long long before = resident();

	for (size_t alignment = 8; alignment <= 256 * MIB; alignment *= 2) {
		char *block = aligned_alloc(alignment, 100);

		expect(is_aligned(block, alignment));
		memset(block, 1, 100);
	}
	expect_le(resident() - before, 6 * MIB);
}

CASE(valloc_and_pvalloc_follow_the_page_size, .like_glibc = true)
{
	size_t page = page_size();

	for (const size_t *size = telling_sizes; *size; size++) {
		void *whole = pvalloc(*size), *part = valloc(*size);

		expect(is_aligned(whole, page) && is_aligned(part, page));
		expect_le((*size + page - 1) / page * page,
			  malloc_usable_size(whole));
		free(whole);
		free(part);
	}
}

CASE(what_libc_allocates_can_be_resized_and_freed, .like_glibc = true)
{
	char *blocks[] = { NULL, strdup("/"), realpath("/", NULL),
			   reallocarray(strdup("/"), 100, 100) };

	expect(asprintf(&blocks[0], "%c", '/') == 1);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		blocks[i] = realloc(blocks[i], 50000);
		expect(blocks[i] && !strcmp(blocks[i], "/"));
		free(blocks[i]);
	}
}

/* Each large block starts where small ones were, and is copied unread. */
CASE(bytes_that_were_never_written_do_not_look_freed, .like_glibc = true,
     EVERY_MODE)
{
	static char *kept[2000];
	struct batch batch = batch_take(ARRAY_SIZE(kept), 1000);
	char unread[100];

	batch_shrink(&batch, 0);
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++) {
		char *large = malloc(200000);

		if (i % 2) {
			kept[i] = realloc(realloc(large, sizeof(unread)), 600);
			continue;
		}
		memcpy(unread, large, sizeof(unread));
		free(large);
		kept[i] = memcpy(malloc(600), unread, sizeof(unread));
	}
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		free(kept[i]);
}
