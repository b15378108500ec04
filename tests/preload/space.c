// SPDX-License-Identifier: MIT
/* Address space follows use, since mlockall() and RLIMIT_AS count it. */
#include "blocks.h"
#include "process.h"

static void map_after_trimming(size_t size)
{
	size_t count = 350 * MIB / size;
	void **blocks = map_table(count, sizeof(*blocks));

	limit_address_space(512 * MIB);
	for (size_t i = 0; i < count; i++) {
		blocks[i] = malloc(size);
		expect(blocks[i]);
	}
	for (size_t i = 0; i < count; i++)
		if (i % 45)
			free(blocks[i]);
	malloc_trim(0);
	expect(mmap(NULL, 300 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0) != MAP_FAILED);
}

CASE(malloc_trim_returns_the_address_space_between_survivors,
     .like_glibc = true, .not_emulated = SPACE_OF_QEMU)
{
	run_for_sizes(SIZES(900 * KIB, 2500 * KIB), map_after_trimming);
}

#define ROOM (640 * MIB)

/* Buffers fill the room, and then give way to records, one for each ENOMEM. */
static void evict_buffers_for_records(size_t size)
{
	const size_t record = 36000;
	void **buffers = map_table(ROOM / size + 8, sizeof(*buffers));
	size_t count = 0, stored = 0;
	void *block;

	if (!getenv("TLSF_LIMIT"))
		limit_address_space(ROOM);
	while ((block = malloc(120)) && (block = realloc(block, size))) {
		expect_le(count, ROOM / size + 7);
		buffers[count++] = block;
	}
	do {
		while (malloc(record))
			stored += record;
		if (count)
			free(buffers[count - 1]);
	} while (count--);
	expect_le(ROOM / 4 * 3, stored);
}

CASE(space_freed_at_the_limit_serves_another_size, .like_glibc = true,
     .settings = { "", "TLSF_LIMIT=640M" }, .not_emulated = SPACE_OF_QEMU)
{
	run_for_sizes(SIZES(1100000, 2700000), evict_buffers_for_records);
}

/* mlockall() locks all that is mapped, so this needs no privilege to judge. */
static void load_frames(size_t size)
{
	long long before = status_bytes("VmSize");

	for (size_t used = size; used <= 100 * MIB; used += size) {
		expect(malloc(size));
		if (used >= 32 * MIB)
			expect_le(status_bytes("VmSize") - before,
				  used + used * 2 / 5);
	}
}

CASE(a_late_mlockall_would_lock_little_more_than_is_used, .like_glibc = true,
     .not_emulated = SPACE_OF_QEMU)
{
	run_for_sizes(SIZES(700 * KIB, 7 * MIB, 9 * MIB), load_frames);
}

/* The margins are below what may stay resident: that must be reused too. */
static void follow_with_large_blocks(size_t size)
{
	const size_t live = 64 * MIB;
	long long mapped = status_bytes("VmSize"), before = resident();
	struct batch batch = batch_take(live / size, size);

	batch_shrink(&batch, 0);
	batch = batch_take(live / (16 * MIB), 16 * MIB);
	expect_le(status_bytes("VmHWM") - before, live + live / 4);
	expect_le(status_bytes("VmSize") - mapped, live + live * 2 / 5);
	batch_shrink(&batch, 0);
}

CASE(large_blocks_reuse_the_memory_of_an_earlier_phase,
     .not_emulated = SPACE_OF_QEMU)
{
	run_for_sizes(SIZES(500, 6000, 250 * KIB, 3 * MIB),
		      follow_with_large_blocks);
}
