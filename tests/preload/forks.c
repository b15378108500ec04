// SPDX-License-Identifier: MIT
/* fork() and crash handlers, whatever the allocator was doing at the time. */
#include "blocks.h"
#include "process.h"
#include "step.h"

static struct traffic traffic;

static void use_the_heap(void)
{
	use_sizes_up_to(300 * KIB);
}

static void *use_the_heap_in_thread(void *unused)
{
	use_the_heap();
	return unused;
}

static void wait_for_a_thread(void)
{
	thread_finish(thread_start(use_the_heap_in_thread, NULL));
}

static void register_handlers(void)
{
	expect(!pthread_atfork(use_the_heap, use_the_heap, use_the_heap));
	expect(!pthread_atfork(wait_for_a_thread, wait_for_a_thread, NULL));
}

CASE(fork_handlers_allocate_before_and_after_ours, .early = register_handlers,
     .like_glibc = true, EVERY_MODE)
{
	use_the_heap();
	register_handlers();
	for (int i = 0; i < 5; i++)
		run_in_child(use_the_heap);
}

static bool is_child;

/* The child returns to the interrupted call and finishes the work. */
static bool fork_and_carry_on(void)
{
	pid_t child = fork();

	is_child = !child;
	if (child)
		expect_success(child);
	return !is_child;
}

CASE(fork_from_a_signal_handler_works_at_any_point)
{
	traffic = traffic_create(4, 16);
	stop_everywhere(&traffic, 24, scaled(1), fork_and_carry_on);
	if (is_child) {
		use_sizes_up_to(5000);
		_exit(EXIT_SUCCESS);
	}
}

/* _Fork() runs no fork handler: the child is this process, about to crash. */
static bool crash_in_a_copy(void)
{
	pid_t child = _Fork();

	if (!child) {
		use_sizes_up_to(5000);
		_exit(EXIT_SUCCESS);
	}
	expect_success(child);
	return true;
}

CASE(crash_handler_can_allocate_at_any_point)
{
	traffic = traffic_create(8, 16);
	stop_everywhere(&traffic, 60, scaled(1), crash_in_a_copy);
}
