// SPDX-License-Identifier: MIT
/* Calls at awkward times: before constructors, as threads end, and at exit. */
#include <dlfcn.h>
#include <limits.h>

#include "blocks.h"
#include "process.h"
#include "traffic.h"

/* More than libc has room for without allocating. */
#define MANY_HANDLERS 100

static struct traffic traffic;
static pthread_key_t key;

static void use_the_heap(void)
{
	use_sizes_up_to(64 * KIB);
}

static void start_traffic(void)
{
	traffic = traffic_create(200, 18);
	traffic_run(&traffic, 1, 500);
}

CASE(blocks_from_before_constructors_stay_good, .early = start_traffic,
     .like_glibc = true, .settings = { "", PLAIN, RESERVE(32M), FIXED(32M) })
{
	traffic_run(&traffic, 2, 2000);
	traffic_clear(&traffic);
}

static void register_exit_handlers(void)
{
	for (int i = 0; i < MANY_HANDLERS; i++)
		expect(!atexit(use_the_heap));
}

CASE(first_call_may_come_from_atexit, .early = register_exit_handlers,
     .like_glibc = true, EVERY_MODE)
{
	expect_le(1, bytes_in_use());
}

static void register_fork_handlers(void)
{
	for (int i = 0; i < MANY_HANDLERS; i++)
		expect(!pthread_atfork(NULL, NULL, use_the_heap));
}

CASE(first_call_may_come_from_pthread_atfork, .early = register_fork_handlers,
     .like_glibc = true, EVERY_MODE)
{
	expect_le(1, bytes_in_use());
	run_in_child(use_the_heap);
}

static void use_the_heap_in_thread(uint64_t seed)
{
	traffic_run(&traffic, seed, 100);
}

/* Past its first 32 keys, libc allocates in pthread_setspecific(). */
static void take_the_first_keys(void)
{
	for (int i = 0; i < 32; i++)
		expect(!pthread_key_create(&key, NULL));
}

CASE(threads_work_when_libc_allocates_for_keys, .early = take_the_first_keys,
     .like_glibc = true, EVERY_MODE)
{
	start_traffic();
	for (int i = 0; i < 20; i++)
		run_threads(2, use_the_heap_in_thread);
}

static unsigned int first_busy_round;

static void destructor(void *value)
{
	uintptr_t round = (uintptr_t)value;

	if (round >= first_busy_round)
		use_the_heap();
	expect(!pthread_setspecific(key, (void *)(round + 1)));
}

static void *set_key(void *unused)
{
	expect(!pthread_setspecific(key, (void *)1));
	if (!first_busy_round) {
		use_the_heap();
		/* libc frees this text after the last destructor. */
		expect(strerror(-1));
	}
	return unused;
}

static void run_short_threads(int count)
{
	while (count--)
		thread_finish(thread_start(set_key, NULL));
}

static void expect_flat_memory(void)
{
	long long before, in_use;

	use_the_heap();
	expect(!pthread_key_create(&key, destructor));
	run_short_threads(100);
	before = resident();
	in_use = bytes_in_use();
	run_short_threads(2000);
	expect_le(bytes_in_use() - in_use, 64 * KIB);
	if (!getenv("EMULATOR")) /* qemu itself grows with each thread. */
		expect_le(resident() - before, MIB);
}

CASE(destructors_that_allocate_leave_memory_flat, .like_glibc = true)
{
	expect_flat_memory();
}

CASE(first_call_in_the_last_destructor_round_leaves_memory_flat)
{
	first_busy_round = PTHREAD_DESTRUCTOR_ITERATIONS;
	expect_flat_memory();
}

/* libc frees the text of strerror(), and the keys' table, after destructors. */
static void *make_calls(void *count)
{
	expect(!pthread_setspecific(key, &key) && strerror(-1));
	for (uintptr_t i = 0; i < (uintptr_t)count; i++)
		take(512);
	return NULL;
}

static void *make_no_call(void *unused)
{
	return unused;
}

/* Whichever call starts a thread's cache, libc's late free() gets to be it. */
static void exit_after_any_number_of_calls(void)
{
	expect(!pthread_key_create(&key, NULL));
	for (uintptr_t count = 0; count < 100; count++) {
		thread_finish(thread_start(make_calls, (void *)count));
		thread_finish(thread_start(make_no_call, NULL));
		use_the_heap();
	}
}

CASE(libc_may_free_after_the_last_destructor, .like_glibc = true)
{
	exit_after_any_number_of_calls();
}

CASE(libc_may_free_the_table_that_holds_our_key, .early = take_the_first_keys,
     .like_glibc = true)
{
	exit_after_any_number_of_calls();
}

static void *run_for_ever(void *unused)
{
	for (uint64_t seed = 1; seed; seed++)
		traffic_run(&traffic, seed, 1000);
	return unused;
}

static void finish_traffic(int status, void *unused)
{
	(void)unused;
	traffic_run(&traffic, status, 5000);
	traffic_clear(&traffic);
}

/* A handler registered this early runs after every library's destructor. */
static void register_last_handler(void)
{
	expect(!on_exit(finish_traffic, NULL));
}

CASE(heap_outlives_destructors_with_threads_running,
     .early = register_last_handler, .like_glibc = true, EVERY_MODE)
{
	start_traffic();
	thread_start(run_for_ever, NULL);
	thread_start(run_for_ever, NULL);
}

static void *use_and_unload(void *library)
{
	void *(*its_malloc)(size_t size) = dlsym(library, "malloc");
	void (*its_free)(void *block) = dlsym(library, "free");

	expect(its_malloc && its_free && its_malloc != malloc);
	for (int i = 0; i < 1000; i++) {
		void *block = its_malloc(100);

		expect(block);
		its_free(block);
	}
	expect(!dlclose(library));
	return NULL;
}

/* The thread ends after dlclose(), and calls the library's destructor. */
CASE(load_and_unload, .scripted = true)
{
	void *library = dlopen(case_argument, RTLD_NOW);

	if (!library)
		say("%s\n", dlerror());
	expect(library);
	thread_finish(thread_start(use_and_unload, library));
	expect(dlopen(case_argument, RTLD_NOW | RTLD_NOLOAD));
}
