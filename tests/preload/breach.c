// SPDX-License-Identifier: MIT
/* The calls of <tlsf/malloc.h>, breaches, and the reserve across a fork. */
#include <fcntl.h>
#include <semaphore.h>
#include <stdio.h>
#include <tlsf/malloc.h>

#include "blocks.h"
#include "confine.h"
#include "kernel.h"
#include "process.h"
#include "traffic.h"

/* They are in the preload, which this program is not linked with. */
#pragma weak tlsf_reserve
#pragma weak tlsf_set_breach_hook
#pragma weak tlsf_usage

static struct traffic traffic;

static struct tlsf_usage usage(void)
{
	struct tlsf_usage now;

	tlsf_usage(&now);
	return now;
}

/* The first breach prints a line, which settings.sh looks at. */
static void silence(void)
{
	expect(dup2(open("/dev/null", O_WRONLY), STDERR_FILENO) >= 0);
}

/* Where the lock is refused, the reserve is in effect all the same. */
static void reserve(size_t size, size_t limit)
{
	errno = EDOM;
	if (tlsf_reserve(size, limit))
		expect(!status_bytes("VmLck") || errno == ENOMEM);
	else
		expect(errno == EDOM);
	expect(usage().reserve == size);
}

CASE(usage_follows_the_heap, .settings = { "", RESERVE(64M) })
{
	struct tlsf_usage before = usage(), held, after;
	struct batch batch = batch_take(200, 100 * KIB);

	held = usage();
	batch_shrink(&batch, 0);
	after = usage();
	expect_le(20000 * KIB, held.used - before.used);
	expect_le(held.used - before.used, 22 * MIB);
	expect_le(after.used, before.used + MIB);
	expect(after.peak == held.used);
	expect_le(held.used, held.mapped);
	expect_le(held.used, after.reserve_needed);
	expect_le(after.reserve_needed, held.used * 2 + 2 * MIB);
	expect(after.reserve == (getenv("TLSF_RESERVE") ? 64 * MIB : 0));
	expect(!after.breaches);
}

static void work_without_the_kernel(uint64_t seed)
{
	confine(ALLOW_NOTHING);
	traffic_run(&traffic, seed, 5000);
	expect(!usage().breaches);
}

CASE(a_reserve_can_be_made_late_and_enlarged, .not_emulated = NO_SECCOMP)
{
	struct batch freed = batch_take(400, 64 * KIB);

	traffic = traffic_create(200, 18);
	traffic_run(&traffic, 1, 2000);
	batch_shrink(&freed, 20);
	malloc_trim(0);
	reserve(48 * MIB, 48 * MIB);
	expect_le(48 * MIB, resident());
	run_threads(2, work_without_the_kernel);
	expect(!malloc(60 * MIB));
	reserve(128 * MIB, 0);
	free(take(60 * MIB));
	expect(!usage().breaches);
}

CASE(a_late_reserve_is_all_usable_wherever_the_heap_was)
{
	struct batch freed = batch_take(120, MIB);
	void *highest = take(MIB);

	batch_shrink(&freed, 0);
	reserve(64 * MIB, 64 * MIB);
	free(highest);
	expect_le(62 * MIB, capacity(256 * KIB));
	expect(!usage().breaches);
}

CASE(a_mapping_from_before_the_reserve_is_no_breach)
{
	char *grown = realloc(take(100), 2 * MIB), *huge = take(40 * MIB);
	unsigned int calls;

	paint(grown, 2 * MIB, 3);
	reserve(32 * MIB, 0);
	calls = all_calls_made();
	grown = realloc(grown, 8 * MIB);
	expect(is_painted(grown, 2 * MIB, SIZE_MAX, 3));
	free(grown);
	free(realloc(huge, 40 * MIB - 100));
	expect(all_calls_made() == calls && !usage().breaches);
}

static void work_until_reserved(uint64_t seed)
{
	static atomic_flag chosen = ATOMIC_FLAG_INIT;

	traffic_run(&traffic, seed, 500);
	if (!atomic_flag_test_and_set(&chosen))
		reserve(64 * MIB, 0);
	traffic_run(&traffic, seed, 5000);
}

CASE(a_reserve_can_be_made_while_threads_allocate)
{
	silence();
	traffic = traffic_create(200, 18);
	run_threads(4, work_until_reserved);
	expect(usage().reserve == 64 * MIB);
	traffic_clear(&traffic);
}

CASE(a_reserve_that_cannot_be_had_changes_nothing)
{
	expect(tlsf_reserve(2 * MIB, MIB) == -1 && errno == EINVAL);
	expect(tlsf_reserve(SIZE_MAX, 0) == -1 && errno == ENOMEM);
	refuse_all_calls(MMAP, EAGAIN);
	expect(tlsf_reserve(32 * MIB, 32 * MIB) == -1 && errno == ENOMEM);
	allow_calls(MMAP);
	expect(!usage().reserve);
	free(take(40 * MIB));
}

static struct {
	unsigned int calls;
	enum tlsf_breach kind;
	size_t size;
	pthread_t thread;
} heard;

static void note_breach(enum tlsf_breach kind, size_t size)
{
	heard.calls++;
	heard.kind = kind;
	heard.size = size;
	heard.thread = pthread_self();
	errno = EIO;
}

static void *outgrow(void *unused)
{
	errno = EDOM;
	take(9 * MIB);
	expect(errno == EDOM && pthread_equal(heard.thread, pthread_self()));
	return unused;
}

CASE(the_hook_hears_of_each_breach, .settings = { RESERVE(8M) })
{
	silence();
	expect(!tlsf_set_breach_hook(note_breach));
	free(take(6 * MIB));
	expect(!heard.calls);
	thread_finish(thread_start(outgrow, NULL));
	expect(heard.calls == 1 && usage().breaches == 1);
	expect(heard.kind == TLSF_BREACH_GROWTH && heard.size == 9 * MIB);

	/* Memory beyond the reserve is a breach each time that it is used. */
	free(take(10 * MIB));
	free(take(10 * MIB));
	expect(heard.kind == TLSF_BREACH_OUTSIDE && usage().breaches == 3);
	expect(tlsf_set_breach_hook(NULL) == note_breach);
	take(10 * MIB);
	expect(heard.calls == 3 && usage().breaches == 4);
}

static void note_breach_and_outgrow(enum tlsf_breach kind, size_t size)
{
	note_breach(kind, size);
	take(9 * MIB);
}

CASE(the_hook_may_allocate, .settings = { RESERVE(8M) })
{
	silence();
	tlsf_set_breach_hook(note_breach_and_outgrow);
	take(9 * MIB);
	expect(heard.calls == 1 && usage().breaches == 2);
}

CASE(every_system_call_past_a_reserve_is_a_breach, .settings = { RESERVE(4M) })
{
	silence();
	traffic = traffic_create(300, 21);
	for (uint64_t seed = 0; seed < 3000; seed++) {
		unsigned int calls = all_calls_made();
		size_t breaches = usage().breaches;

		traffic_run(&traffic, seed, 1);
		expect(all_calls_made() == calls ||
		       usage().breaches > breaches);
	}
	expect_le(100, usage().breaches);
}

static void fill_and_refill(uint64_t seed)
{
	confine(ALLOW_NOTHING);
	traffic_run(&traffic, seed, 20000);
	expect(!malloc(SIZE_MAX / 4) && !usage().breaches);
}

CASE(a_full_fixed_heap_refuses_without_a_breach,
     .settings = { FIXED(8M), FIXED(8200K) }, .not_emulated = NO_SECCOMP)
{
	traffic = traffic_create(1000, 19);
	traffic.may_fail = true;
	run_threads(4, fill_and_refill);
}

/* Forks */

static void sleep_lightly(void)
{
	use_sizes_up_to(KIB);
	expect(!status_bytes("VmLck"));
	expect_le(resident(), 40 * MIB);
}

CASE(a_fork_copies_only_what_has_been_used,
     .settings = { RESERVE(256M) " TLSF_HUGE_PAGES=0" },
     .not_emulated = FAULTS_OF_QEMU)
{
	long faults;

	take(16 * MIB);
	faults = thread_faults();
	run_in_child(sleep_lightly);
	expect_le(thread_faults() - faults, 40 * MIB / page_size());
	faults = thread_faults();
	take(200 * MIB);
	expect_le(thread_faults() - faults, 4);
}

static void *made_in_fork;

static void allocate_in_fork(void)
{
	made_in_fork = malloc(40 * MIB);
	paint(made_in_fork, 40 * MIB, 5);
}

static void register_first_handler(void)
{
	expect(!pthread_atfork(allocate_in_fork, NULL, NULL));
}

static void expect_block_from_fork(void)
{
	expect(is_painted(made_in_fork, 40 * MIB, SIZE_MAX, 5));
	expect(is_zero(calloc(10, MIB), 10 * MIB));
}

/* The first handler to be registered runs last, after the preload's. */
CASE(a_block_made_during_a_fork_reaches_the_child,
     .early = register_first_handler, .settings = { FIXED(64M) })
{
	run_in_child(expect_block_from_fork);
	expect(!usage().breaches);
}

static sem_t go;

static void *take_most(void *unused)
{
	sem_wait(&go);
	expect(malloc(90 * MIB));
	return unused;
}

/* The forking thread is held up just as it has claimed pages to withhold. */
static void let_the_other_ask(void *address, size_t size, int advice)
{
	static bool done;

	(void)address;
	(void)size;
	if (advice != MADV_WIPEONFORK || done)
		return;
	done = true;
	sem_post(&go);
	usleep(50000);
}

static void do_nothing(void)
{
}

CASE(a_fork_makes_no_request_fail, .settings = { FIXED(96M) })
{
	pthread_t thread;

	expect(!sem_init(&go, 0, 0));
	thread = thread_start(take_most, NULL);
	before_madvise = let_the_other_ask;
	run_in_child(do_nothing);
	thread_finish(thread);
}

static long long locked_in_parent;

/* The cache alone could serve these calls, and the child would never notice. */
static void carry_on_as_a_daemon(void)
{
	long faults;

	for (int i = 0; i < 2000; i++)
		free(take(100));
	expect_le(locked_in_parent, status_bytes("VmLck"));
	faults = thread_faults();
	for (int i = 0; i < 5000; i++)
		take(5000);
	expect_le(thread_faults() - faults, 8);
	expect(!usage().breaches);
}

CASE(a_child_that_goes_on_allocating_gets_the_reserve,
     .settings = { RESERVE(48M) }, .not_emulated = FAULTS_OF_QEMU)
{
	for (int i = 0; i < 2000; i++)
		free(take(100));
	locked_in_parent = status_bytes("VmLck");
	run_in_child(carry_on_as_a_daemon);
}

static void *expect_locked(void *unused)
{
	free(take(100));
	expect_le(locked_in_parent, status_bytes("VmLck"));
	return unused;
}

static void carry_on_in_a_thread(void)
{
	thread_finish(thread_start(expect_locked, NULL));
}

CASE(a_child_that_starts_a_thread_gets_the_reserve,
     .settings = { RESERVE(16M) }, .not_emulated = FAULTS_OF_QEMU)
{
	locked_in_parent = status_bytes("VmLck");
	run_in_child(carry_on_in_a_thread);
}

/* Whether the mapping at @address has @flag among its VmFlags. */
static bool mapping_has_flag(const void *address, const char *flag)
{
	FILE *maps = fopen("/proc/self/smaps", "r");
	bool inside = false, found = false;
	unsigned long start, end;
	char line[512];

	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%lx-%lx ", &start, &end) == 2)
			inside = (uintptr_t)address - start < end - start;
		else if (inside && !strncmp(line, "VmFlags:", 8))
			found = strstr(line, flag);
	}
	fclose(maps);
	return found;
}

/* To join pages, khugepaged takes them away for milliseconds. */
CASE(khugepaged_is_kept_off_the_reserve, .settings = { RESERVE(32M) },
     .not_emulated = "qemu-user drops the advice")
{
	char *block = take(20 * MIB);

	if (access("/sys/kernel/mm/transparent_hugepage", F_OK))
		skip("this kernel has no transparent huge pages");
	run_in_child(do_nothing);
	expect(mapping_has_flag(block + 10 * MIB, " nh"));
}
