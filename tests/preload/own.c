// SPDX-License-Identifier: MIT
/* What a pool of its own promises a thread, from its first call to its exit. */
#include "../bound/meter.h"
#include "blocks.h"
#include "bystander.h"
#include "confine.h"
#include "owner.h"
#include "process.h"
#include "step.h"

#define POOL (4 * MIB)
#define COLOUR 0x5a

/* The most instructions that an owner's call may take. */
#define MOST_STEPS 600
#define MOST_OTHER_STEPS 1000

static struct traffic traffic;
static void *blocks[32];

static void become_owner(void)
{
	own_a_pool(POOL);
}

static void expect_no_breach(void)
{
	expect_le(pool_breaches.count, 0);
}

static void take_the_shared_heap(void)
{
	allow_breach_line();
	for (size_t size = MIB; size; size /= 4) {
		while (malloc(size))
			;
	}
}

/* No kernel */

/* Only the pool's faults are of interest, not those of our code and stack. */
static void warm_up(void)
{
	volatile char stack[32 * KIB];

	for (size_t i = 0; i < sizeof(stack); i += KIB)
		stack[i] = 0;
	traffic_run(&traffic, 1, 2000);
	thread_faults();
}

/* The first blocks that it frees and resizes are those of the shared heap. */
static void work_without_the_kernel(void)
{
	long faults;

	become_owner();
	confine(ALLOW_NOTHING);
	faults = thread_faults();
	traffic_run(&traffic, 2, 30000);
	traffic_clear(&traffic);
	expect_le(thread_faults() - faults, 0);
	expect_no_breach();
}

CASE(an_owner_makes_no_system_call_and_takes_no_fault, EVERY_MODE,
     .not_emulated = NO_SECCOMP)
{
	traffic = traffic_create(100, 17);
	bystander_start();
	bystander_do(warm_up);
	bystander_do(work_without_the_kernel);
}

CASE(an_owner_needs_nothing_of_a_full_shared_heap, .settings = { FIXED(4M) })
{
	traffic = traffic_create(100, 17);
	take_the_shared_heap();
	become_owner();
	traffic_run(&traffic, 1, 5000);
	expect_no_breach();
}

static void free_blocks(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		free(blocks[i]);
		blocks[i] = NULL;
	}
}

static void free_blocks_without_the_kernel(void)
{
	long faults;

	become_owner();
	confine(ALLOW_NOTHING);
	faults = thread_faults();
	free_blocks();
	expect_le(thread_faults() - faults, 0);
}

CASE(an_owner_frees_untouched_large_blocks_without_a_fault,
     .settings = { "", PLAIN }, .not_emulated = NO_SECCOMP)
{
	static const size_t sizes[] = { 300 * KIB, MIB,	     3 * MIB,
					20 * MIB,  40 * MIB, 100 * MIB };
	long long before;

	traffic = traffic_create(1, 8);
	bystander_start();
	bystander_do(warm_up);
	bystander_do(free_blocks);
	before = bytes_in_use();
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		blocks[2 * i] = malloc(sizes[i]);
		blocks[2 * i + 1] = memalign(MIB, sizes[i]);
		expect(blocks[2 * i] && blocks[2 * i + 1]);
	}
	bystander_do(free_blocks_without_the_kernel);
	malloc_trim(0);
	expect_le(bytes_in_use() - before, 256 * KIB);
}

/* No waiting */

static void meter_call(bool inside)
{
	unsigned long most =
		traffic_callee == malloc || traffic_callee == free ?
			MOST_STEPS :
			MOST_OTHER_STEPS;

	if (inside)
		meter_begin(traffic_callee, most * meter_room());
	else
		meter_end();
}

static void become_metered_owner(void)
{
	become_owner();
	meter_start();
}

/* Counting is slow, so the calls at most stops only have to succeed. */
static void carry_on(void)
{
	static uint64_t seed;
	struct traffic unfailing = traffic;

	unfailing.may_fail = false;
	traffic_watcher = ++seed % 8 ? NULL : meter_call;
	traffic_run(&unfailing, seed, 1);
	expect_no_breach();
}

static bool let_the_owner_run(size_t offset)
{
	(void)offset;
	bystander_do(carry_on);
	return true;
}

CASE(a_thread_stopped_at_any_point_delays_no_owner, .settings = { FIXED(4M) },
     .not_emulated = NO_STEPPING)
{
	traffic = traffic_create(40, 16);
	bystander_start();
	bystander_do(become_metered_owner);
	traffic_run(&traffic, 1, 200);
	take_the_shared_heap();
	traffic.may_fail = true;
	step_init_stops(scaled(1), let_the_owner_run);
	traffic_watcher = step;
	traffic_run(&traffic, 2, scaled(40));
	traffic_watcher = NULL;
	expect_le(500, stops_made());
}

/* Blocks that change hands */

static void replace_blocks(void)
{
	free_blocks();
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
		blocks[i] = take(1 + i * KIB);
	expect_no_breach();
}

static void work_as_one_of_two(uint64_t seed)
{
	become_owner();
	traffic_run(&traffic, seed, 30000);
	expect_no_breach();
}

/* Many times the size of a pool passes each way, by turns and then at once. */
CASE(two_owners_pass_blocks_without_an_ordinary_thread)
{
	traffic = traffic_create(16, 15);
	bystander_start();
	bystander_do(become_owner);
	become_owner();
	for (int round = 0; round < 200; round++) {
		replace_blocks();
		bystander_do(replace_blocks);
	}
	run_threads(2, work_as_one_of_two);
}

/* A full heap would collect as its last resort, which is a breach. */
static void produce_for_an_owner(size_t size)
{
	bystander_start();
	bystander_do(become_owner);
	for (int round = 0; round < 1500; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
			blocks[i] = malloc(size);
			expect(blocks[i]);
		}
		bystander_do(free_blocks);
	}
}

CASE(what_an_owner_frees_comes_back_to_the_producer,
     .settings = { FIXED(2M) " TLSF_BREACH=abort",
		   FIXED(2M) " TLSF_BREACH=abort " PLAIN })
{
	run_for_sizes(SIZES(64, 1000, 20 * KIB), produce_for_an_owner);
}

/* Breaches */

static void expect_breach(void *block, size_t size)
{
	expect(block);
	expect(pool_breaches.count == 1 && pool_breaches.last_size == size);
	free(block);
	expect(pool_breaches.count == 1);
	pool_breaches.count = 0;
}

CASE(an_empty_pool_makes_each_allocation_a_breach,
     .settings = { "", PLAIN, RESERVE(32M), MEASURED })
{
	void *older = take(10);

	/* A block in the cache must not get past the count. */
	free(take(24));
	allow_breach_line();
	own_a_pool(0);
	for (int round = 0; round < 3; round++) {
		expect_breach(malloc(24), 24);
		expect_breach(malloc(1), 1);
		expect_breach(calloc(3, 100), 300);
		expect_breach(memalign(256, 500), 500);
		expect_breach(realloc(NULL, 70), 70);
		expect_breach(malloc(2 * MIB), 2 * MIB);
	}
	expect_breach(realloc(older, 5000), 5000);
}

CASE(a_block_that_outgrows_the_pool_keeps_its_contents)
{
	void *block;

	allow_breach_line();
	own_a_pool(256 * KIB);
	block = take(200 * KIB);
	paint(block, 200 * KIB, COLOUR);
	expect_no_breach();
	block = realloc(block, MIB);
	expect(block && is_painted(block, 200 * KIB, SIZE_MAX, COLOUR));
	expect_breach(block, MIB);
	free(take(200 * KIB));
	expect_no_breach();
}

/* Exit */

static void *leave_blocks(void *unused)
{
	own_a_pool(MIB);
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		blocks[i] = take(100 + i * KIB);
		paint(blocks[i], 100 + i * KIB, COLOUR);
	}
	expect_no_breach();
	return unused;
}

static void resize_and_free_blocks(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		size_t size = 100 + i * KIB, wanted = i % 3 * size + 50;

		expect_le(size, malloc_usable_size(blocks[i]));
		if (i % 4)
			blocks[i] = realloc(blocks[i], wanted);
		expect(blocks[i]);
		expect(is_painted(blocks[i], size, wanted, COLOUR));
	}
	free_blocks();
}

/* msync() cannot tell: qemu-user keeps all of a 32-bit address space. */
static bool is_mapped(const void *address)
{
	int ends[2];
	bool readable;

	expect(!pipe(ends));
	readable = write(ends[1], address, 1) == 1;
	close(ends[0]);
	close(ends[1]);
	return readable;
}

/* The second time it is an owner that inherits the blocks. */
CASE(blocks_outlive_their_owner_and_then_the_pool_goes,
     .settings = { "", PLAIN })
{
	for (int round = 0; round < 2; round++) {
		void *first;

		thread_finish(thread_start(leave_blocks, NULL));
		first = blocks[0];
		expect(is_mapped(first));
		resize_and_free_blocks();
		malloc_trim(0);
		expect(!is_mapped(first));
		become_owner();
	}
}

static void *live_briefly(void *leaves_a_block)
{
	own_a_pool(64 * KIB);
	free(take(30 * KIB));
	return leaves_a_block ? take(100) : NULL;
}

static void free_blocks_confined(void)
{
	confine(ALLOW_NOTHING);
	free_blocks();
}

CASE(freeing_the_last_block_of_a_pool_keeps_the_promise_of_a_reserve,
     .settings = { RESERVE(32M) }, .not_emulated = NO_SECCOMP)
{
	void *first;

	bystander_start();
	thread_finish(thread_start(leave_blocks, NULL));
	first = blocks[0];
	bystander_do(free_blocks_confined);
	thread_finish(thread_start(live_briefly, NULL));
	expect(!is_mapped(first));
}

static void run_brief_owners(uintptr_t count)
{
	while (count--)
		free(thread_finish(
			thread_start(live_briefly, (void *)(count % 2))));
}

CASE(thousands_of_owners_leave_memory_flat, .not_emulated = RSS_OF_QEMU)
{
	long long rss, space;

	run_brief_owners(50);
	rss = resident();
	space = status_bytes("VmSize");
	run_brief_owners(2000);
	expect_le(resident() - rss, MIB);
	expect_le(status_bytes("VmSize") - space, MIB);
}

/* Forks */

/* The fork made our own stack and data copy-on-write too. */
static void use_the_pool_without_faults(void)
{
	long faults = thread_faults();

	free(take(3 * MIB));
	expect_le(thread_faults() - faults, 16);
	expect_no_breach();
}

static void use_part_of_the_pool(void)
{
	become_owner();
	blocks[0] = take(100);
	free(take(2 * MIB));
}

CASE(an_owner_takes_no_faults_after_a_fork, .not_emulated = FAULTS_OF_QEMU)
{
	bystander_start();
	bystander_do(use_part_of_the_pool);
	run_in_child(free_blocks);
	bystander_do(use_the_pool_without_faults);

	use_part_of_the_pool();
	run_in_child(free_blocks);
	use_the_pool_without_faults();
}

static void go_on_as_a_daemon(void)
{
	free(take(100));
	expect(!status_bytes("VmLck"));
	traffic_run(&traffic, 2, 3000);
	expect_le(POOL, status_bytes("VmLck"));
	traffic_clear(&traffic);
	use_the_pool_without_faults();
}

CASE(a_child_that_goes_on_has_its_pool_locked_again,
     .not_emulated = FAULTS_OF_QEMU)
{
	traffic = traffic_create(20, 12);
	if (!own_a_pool(POOL))
		skip("this user may not lock so much");
	traffic_run(&traffic, 1, 100);
	run_in_child(go_on_as_a_daemon);
}
