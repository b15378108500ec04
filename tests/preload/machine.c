// SPDX-License-Identifier: MIT
/* Limits that the machine sets: address space, mappings and sandboxes. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "blocks.h"
#include "confine.h"
#include "kernel.h"
#include "process.h"
#include "traffic.h"

static struct traffic traffic;

static void drop_capabilities(void)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = { 0 };

	expect(!syscall(SYS_capset, &header, none));
}

static void set_limit(int resource, rlim_t bytes)
{
	struct rlimit limit;

	expect(!getrlimit(resource, &limit));
	limit.rlim_cur = bytes;
	if (setrlimit(resource, &limit))
		skip("this user's hard limit is too low");
}

CASE(an_ordinary_user_can_mlockall, .like_glibc = true,
     .not_emulated = SPACE_OF_QEMU)
{
	set_limit(RLIMIT_MEMLOCK, 8 * MIB);
	drop_capabilities();
	use_sizes_up_to(300 * KIB);
	expect(!mlockall(MCL_CURRENT | MCL_FUTURE));
	use_sizes_up_to(2 * MIB);
}

CASE(mlockall_locks_little_more_than_is_used, .like_glibc = true,
     .not_emulated = SPACE_OF_QEMU)
{
	void *probe = map_table(96, MIB);
	long long before;

	if (mlockall(MCL_CURRENT | MCL_FUTURE))
		skip("this user may not lock enough memory");
	munmap(probe, 96 * MIB);
	before = resident();
	for (size_t used = 4 * MIB; used <= 48 * MIB; used += 4 * MIB) {
		take(4 * MIB);
		expect_le(resident() - before, used * 7 / 4 + 2 * MIB);
	}
}

CASE(first_blocks_take_little_address_space, .like_glibc = true,
     .not_emulated = SPACE_OF_QEMU)
{
	long long before = status_bytes("VmSize");

	use_sizes_up_to(33 * KIB);
	expect_le(status_bytes("VmSize") - before, 3 * MIB / 2);
}

static pthread_barrier_t all_there;
static atomic_llong space_with_threads;

static void measure_space(uint64_t seed)
{
	(void)seed;
	for (int i = 0; i < 100; i++)
		use_sizes_up_to(KIB);
	pthread_barrier_wait(&all_there);
	space_with_threads = status_bytes("VmSize");
	pthread_barrier_wait(&all_there);
}

CASE(threads_take_little_address_space, .not_emulated = SPACE_OF_QEMU)
{
	const unsigned int threads = 64;
	long long before = status_bytes("VmSize");

	expect(!pthread_barrier_init(&all_there, NULL, threads));
	run_threads(threads, measure_space);
	/*
	 * Stacks and blocks take about 210 KiB each. Threads that race to grow
	 * the heap each add a step, and the scheduler decides how many do.
	 */
	expect_le(space_with_threads - before, threads * 512 * KIB);
}

CASE(address_space_limit_is_used_up_and_recovered_from, .like_glibc = true,
     .settings = { "", PLAIN }, .not_emulated = "qemu-user ignores RLIMIT_AS")
{
	static const size_t sizes[] = { 60 * KIB, 56 * MIB, 500,
					MIB,	  56 * MIB, 5000 };

	set_limit(RLIMIT_AS, status_bytes("VmSize") + 64 * MIB);
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		say("blocks of %zu\n", sizes[i]);
		expect_le(56 * MIB, capacity(sizes[i]));
	}
}

static unsigned int count_mappings(void)
{
	int file = open("/proc/self/maps", O_RDONLY);
	unsigned int lines = 0;
	char text[4096];
	ssize_t length;

	while ((length = read(file, text, sizeof(text))) > 0)
		while (length--)
			lines += text[length] == '\n';
	close(file);
	expect(lines);
	return lines;
}

CASE(many_large_blocks_take_few_mappings)
{
	size_t count = sizeof(size_t) > 4 ? 40000 : 4000;
	void **blocks = map_table(count, sizeof(*blocks));

	for (size_t i = 0; i < count; i++) {
		blocks[i] = malloc(256 * KIB);
		expect(blocks[i]);
	}
	for (size_t i = 0; i < count; i += 2)
		free(blocks[i]);
	expect_le(count_mappings(), count / 10);
	for (size_t i = 1; i < count; i += 2)
		free(blocks[i]);
}

static void enter_sandbox(void)
{
	confine(ALLOW_MAPPING | ALLOW_WAITING);
}

static void start_in_sandbox(void)
{
	traffic = traffic_create(100, 20);
	enter_sandbox();
}

CASE(sandbox_allows_start_up_and_every_size, .early = start_in_sandbox,
     .not_emulated = NO_SECCOMP)
{
	traffic_run(&traffic, 1, 5000);
	use_sizes_up_to(SIZE_MAX);
	free(realloc(take(33 * MIB), 70 * MIB));
	free(memalign(64 * MIB, 100));
	traffic_clear(&traffic);
	malloc_trim(0);
	expect_le(bytes_in_use(), 5 * MIB);
}

static void work_in_sandbox(uint64_t seed)
{
	enter_sandbox();
	traffic_run(&traffic, seed, 5000);
}

CASE(sandbox_allows_threads, .not_emulated = NO_SECCOMP)
{
	traffic = traffic_create(100, 20);
	run_threads(8, work_in_sandbox);
}

static void run_out_in_sandbox(uint64_t seed)
{
	if (pthread_barrier_wait(&all_there))
		refuse_all_calls(MMAP, ENOMEM);
	work_in_sandbox(seed);
}

CASE(sandbox_allows_running_out_of_memory, .not_emulated = NO_SECCOMP)
{
	traffic = traffic_create(1000, 20);
	traffic.may_fail = true;
	traffic_run(&traffic, 0, 50);
	expect(!pthread_barrier_init(&all_there, NULL, 4));
	run_threads(4, run_out_in_sandbox);
}

CASE(a_vast_heap_gives_its_address_space_back, .not_emulated = SPACE_OF_QEMU)
{
	const size_t count = 10000, size = 8000000;
	void **blocks = map_table(count, sizeof(*blocks));
	long long before = status_bytes("VmSize");

	for (size_t i = 0; i < count; i++) {
		blocks[i] = malloc(size);
		if (!blocks[i])
			skip("this machine grants less address space");
	}
	for (size_t first = 0; first < 2; first++)
		for (size_t i = first; i < count; i += 2)
			free(blocks[i]);
	expect_le(status_bytes("VmSize") - before, 8LL * GIB);
}

CASE(blocks_cut_far_down_leave_no_mapping_behind, .not_emulated = SPACE_OF_QEMU)
{
	long long before = status_bytes("VmSize");
	unsigned int mappings = count_mappings();

	for (int i = 0; i < 200; i++) {
		expect(realloc(malloc(64 * MIB), 100 * KIB));
		expect(realloc(realloc(malloc(1000), 2 * MIB), 70 * KIB));
	}
	expect_le(status_bytes("VmSize") - before, 48 * MIB);
	expect_le(count_mappings(), mappings + 20);
}

CASE(a_huge_block_may_be_freed_while_protected, .like_glibc = true)
{
	char *block = valloc(64 * MIB);

	expect(block && !mprotect(block + MIB, 63 * MIB, PROT_NONE));
	free(block);
}
