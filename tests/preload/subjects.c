// SPDX-License-Identifier: MIT
/* Programs for settings.sh to run under the settings it tests. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>

#include "blocks.h"
#include "confine.h"
#include "owner.h"
#include "process.h"
#include "traffic.h"

static struct traffic traffic;

static size_t argument_in_bytes(void)
{
	expect(case_argument);
	return strtoul(case_argument, NULL, 10) * MIB;
}

static void hold(size_t bytes)
{
	batch_take(bytes / (64 * KIB), 64 * KIB);
}

CASE(hello, .scripted = true)
{
	use_sizes_up_to(KIB);
	say("hello from %d\n", getpid());
}

CASE(print_capacity, .scripted = true)
{
	say("%zu\n", capacity(256 * KIB) / MIB);
}

CASE(print_resident, .scripted = true)
{
	say("%lld\n", resident() / (long long)MIB);
}

CASE(print_spacing, .scripted = true)
{
	struct batch batch = batch_take(1000, 64);
	long closest = 1000;

	for (size_t i = 0; i < batch.count; i++) {
		for (size_t other = 0; other < i; other++) {
			long gap = labs((char *)batch.blocks[i] -
					(char *)batch.blocks[other]);

			closest = gap < closest ? gap : closest;
		}
	}
	say("%ld\n", closest);
}

CASE(hold_mebibytes, .scripted = true)
{
	hold(argument_in_bytes());
}

CASE(hold_and_die, .scripted = true)
{
	hold(argument_in_bytes());
	raise(SIGKILL);
}

/* A trap ends it, since raising a signal takes a system call. */
CASE(hold_confined_and_die, .scripted = true)
{
	size_t bytes = argument_in_bytes();

	expect(!setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 }));
	confine(ALLOW_NOTHING);
	for (size_t held = 0; held < bytes; held += 64 * KIB)
		take(64 * KIB);
	__builtin_trap();
}

static void hold_and_exit(void)
{
	hold(argument_in_bytes());
	exit(EXIT_SUCCESS);
}

CASE(hold_in_three_processes, .scripted = true)
{
	hold(4 * MIB);
	run_in_child(hold_and_exit);
	run_in_child(hold_and_exit);
	hold(argument_in_bytes());
}

CASE(hold_in_another_folder, .scripted = true)
{
	expect(!chdir(case_argument));
	hold(16 * MIB);
}

CASE(close_standard_error, .scripted = true)
{
	close(STDERR_FILENO);
	errno = EDOM;
	hold(16 * MIB);
	expect(errno == EDOM);
}

/* The preload's copy has the first number from here on. */
#define COPY_OF_STDERR 200

static void expect_no_copy(void)
{
	expect(fcntl(COPY_OF_STDERR, F_GETFD) < 0);
}

/* A daemon that held it would keep its parent's reader waiting for ever. */
CASE(fork_drops_the_copy_of_standard_error, .scripted = true)
{
	expect(fcntl(COPY_OF_STDERR, F_GETFD) == FD_CLOEXEC);
	run_in_child(expect_no_copy);
}

/* As a daemon does: close everything, then open files that get the numbers. */
CASE(reuse_descriptors, .scripted = true)
{
	hold(2 * MIB);
	for (int file = STDERR_FILENO; file < 1024; file++)
		close(file);
	for (int file = STDERR_FILENO; file < 16; file++)
		expect(open(case_argument, O_WRONLY | O_APPEND) == file);
	hold(16 * MIB);
}

static void churn(uint64_t seed)
{
	traffic_run(&traffic, seed, 20000);
}

CASE(churn_alone, .scripted = true)
{
	traffic = traffic_create(2000, 18);
	churn(1);
}

static void churn_own_blocks(uint64_t seed)
{
	struct traffic own = traffic_create(300, 18);

	traffic_run(&own, seed, 20000);
}

CASE(churn_in_threads, .scripted = true)
{
	run_threads(4, churn_own_blocks);
}

CASE(churn_shared_blocks_in_threads, .scripted = true)
{
	traffic = traffic_create(2000, 18);
	run_threads(2, churn);
	run_threads(8, churn);
}

CASE(churn_small_blocks_in_many_threads, .scripted = true)
{
	traffic = traffic_create(200, 12);
	run_threads(32, churn);
}

static void *churn_as_control(void *seed)
{
	expect(!pthread_setname_np(pthread_self(), "control"));
	if (case_argument)
		set_policy(pthread_self(), SCHED_FIFO);
	traffic_run(&traffic, (uintptr_t)seed, 3000);
	traffic_clear(&traffic);
	return NULL;
}

/* Two threads of one name, in turn. An argument makes them real-time. */
CASE(churn_in_control_threads, .scripted = true)
{
	traffic = traffic_create(100, 17);
	thread_finish(thread_start(churn_as_control, (void *)1));
	thread_finish(thread_start(churn_as_control, (void *)2));
}

CASE(hold_as_control_and_die, .scripted = true)
{
	expect(!pthread_setname_np(pthread_self(), "control"));
	for (size_t held = 0; held < argument_in_bytes(); held += 64 * KIB)
		take(64 * KIB);
	raise(SIGKILL);
}

CASE(churn_huge_blocks, .scripted = true)
{
	traffic = traffic_create(8, 26);
	traffic_run(&traffic, 1, 150);
}

CASE(grow_one_buffer, .scripted = true)
{
	void *buffer = NULL;

	for (size_t size = KIB; size < 70 * MIB; size += size / 2) {
		buffer = realloc(buffer, size);
		expect(buffer && malloc(40 * KIB));
	}
}

/* Survivors split the free memory, so that each phase needs more. */
CASE(fragment_the_heap, .scripted = true)
{
	for (size_t size = 100; size < MIB; size *= 6) {
		struct batch batch = batch_take(12 * MIB / size, size);

		batch_shrink(&batch, batch.count / 8 + 1);
	}
}

/* The survivor splits a reserve in two, and the last block needs one piece. */
CASE(follow_a_survivor_with_a_huge_block, .scripted = true)
{
	struct batch batch = batch_take(90, MIB);

	take(MIB);
	batch_shrink(&batch, 0);
	free(take(100 * MIB));
}

CASE(align_to_mebibytes, .scripted = true)
{
	for (size_t alignment = MIB; alignment <= 32 * MIB; alignment *= 2)
		expect(memalign(alignment, MIB / 2));
}

static void go_on_and_exit(void)
{
	churn(3);
	exit(EXIT_SUCCESS);
}

/* Without the right to the policy, only the name can give it a pool. */
static void become_control(void)
{
	struct sched_param priority = { .sched_priority = 1 };

	expect(!pthread_setname_np(pthread_self(), "control"));
	sched_setscheduler(gettid(), SCHED_FIFO, &priority);
}

static void *work_and_leave_blocks(void *forks)
{
	become_control();
	traffic_run(&traffic, 2, 2000);
	expect(!malloc(SIZE_MAX / 2) && !memalign(64, SIZE_MAX / 2));
	free(take(2 * MIB));
	if (forks)
		run_in_child(go_on_and_exit);
	return take(300 * KIB);
}

static void *work_and_stay(void *barrier)
{
	become_control();
	take(KIB);
	pthread_barrier_wait(barrier);
	for (;;)
		pause();
	return NULL;
}

/* Threads of one name exit with blocks live, fork, and outlive main(). */
CASE(lead_control_threads_through_their_lives, .scripted = true)
{
	static pthread_barrier_t barrier;

	traffic = traffic_create(100, 14);
	for (uintptr_t i = 0; i < 3; i++)
		free(thread_finish(
			thread_start(work_and_leave_blocks, (void *)(i % 2))));
	traffic_clear(&traffic);
	malloc_trim(0);
	expect_le(bytes_in_use(), 4 * MIB);
	expect(!pthread_barrier_init(&barrier, NULL, 3));
	thread_start(work_and_stay, &barrier);
	thread_start(work_and_stay, &barrier);
	pthread_barrier_wait(&barrier);
}

static void *take_without_a_pool(void *unused)
{
	limit_address_space(16 * MIB);
	expect(!pthread_setname_np(pthread_self(), "control"));
	free(realloc(take(100), 5000));
	return unused;
}

CASE(name_a_thread_with_little_address_space, .scripted = true)
{
	thread_finish(thread_start(take_without_a_pool, NULL));
}
