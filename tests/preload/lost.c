// SPDX-License-Identifier: MIT
/*
 * A thread may be lost to a fork, or stopped for good, between any two stores.
 * These cases do both at every instruction of the lives in life.c, and check
 * that the other threads can still use the heap.
 */
#include <signal.h>
#include <sys/wait.h>

#include "bystander.h"
#include "confine.h"
#include "life.h"
#include "process.h"
#include "step.h"

#define FEWEST_STOPS 1000
#define PATIENCE_SECONDS 30
#define HEIRS 3
#define PROBE_SIZE 64

static const size_t sizes[] = { PROBE_SIZE, 200,       900,	3000,
				60 * KIB,   200 * KIB, 2 * MIB, HUGE_SIZE };

/* The first kinds are the ones that a thread may cache. */
#define SMALL_SIZES 3

static volatile size_t stopped_at;

static void report_hang(int number)
{
	(void)number;
	say("no progress after the stop at offset %#zx\n", stopped_at);
	_exit(EXIT_FAILURE);
}

static void stop_throughout_life(bool (*stop)(size_t offset))
{
	if (!case_argument && (getenv("TLSF_PLAIN") || getenv("TLSF_RESERVE")))
		skip("each run takes seconds, so this is for make check-soak");
	bystander_start();
	expect(signal(SIGALRM, report_hang) != SIG_ERR);
	step_init_stops(scaled(1), stop);
	life_run();
	say("%u stops\n", stops_made());
	expect_le(FEWEST_STOPS, stops_made());
}

static void make_first_calls(void)
{
	for (int i = 0; i < FIRST_CALLS; i++)
		free(malloc(PROBE_SIZE));
}

static void expect_apart(const struct holding *one,
			 const struct holding *others, size_t count)
{
	uintptr_t start = (uintptr_t)one->block;

	for (const struct holding *other = others; count--; other++)
		expect(!other->block || other == one ||
		       (uintptr_t)other->block >= start + one->size ||
		       (uintptr_t)other->block + other->size <= start);
}

static struct holding taken[HEIRS][ARRAY_SIZE(sizes)];

static void take_sizes(size_t owner, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct holding *new = &taken[owner][i];

		holding_set(new, malloc(sizes[i]), sizes[i]);
		expect_apart(new, life_holdings, ARRAY_SIZE(life_holdings));
		for (size_t other = 0; other < HEIRS; other++)
			expect_apart(new, taken[other], ARRAY_SIZE(sizes));
	}
}

static void free_sizes(size_t owner)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		holding_free(&taken[owner][i]);
}

/*
 * The heirs are the threads of a child, and the first has the lost thread's
 * stack. Each starts the next and waits for it, so all are alive at once and
 * yet every run is the same.
 */
static _Alignas(64) char other_stacks[HEIRS - 1][LIFE_STACK_SIZE];
static size_t heir_count;
static void *just_freed[HEIRS];

static void *heir_main(void *argument);

static void run_heirs_from(size_t heir)
{
	char *stack = heir ? other_stacks[heir - 1] : life_stack;

	if (heir < heir_count)
		thread_finish(thread_start_on(stack, LIFE_STACK_SIZE, heir_main,
					      (void *)heir));
}

static void *heir_main(void *argument)
{
	size_t heir = (size_t)argument;

	make_first_calls();
	just_freed[heir] = malloc(PROBE_SIZE);
	free(just_freed[heir]);
	run_heirs_from(heir + 1);

	/* On the way back, each takes blocks while the others' are live. */
	take_sizes(heir, heir_count == 1 ? ARRAY_SIZE(sizes) : SMALL_SIZES);
	return NULL;
}

static void run_heirs(size_t count)
{
	heir_count = count;
	run_heirs_from(0);
}

/* A block just freed is in that thread's cache, where no other can get it. */
static bool heirs_shared_a_cache(void)
{
	for (size_t heir = 1; heir < HEIRS; heir++)
		for (size_t other = 0; other < heir; other++)
			if (just_freed[heir] == just_freed[other])
				return true;
	return false;
}

/*
 * One heir comes and goes first: what the lost thread left half done may only
 * turn harmful when the next thread on its stack exits.
 */
static void inherit(void)
{
	alarm(PATIENCE_SECONDS);
	run_heirs(1);
	for (size_t i = 0; i < ARRAY_SIZE(life_holdings); i++)
		holding_free(&life_holdings[i]);
	free_sizes(0);

	run_heirs(HEIRS);
	if (!getenv("TLSF_PLAIN"))
		expect(!heirs_shared_a_cache());
	for (size_t heir = 0; heir < HEIRS; heir++)
		free_sizes(heir);
}

/* A few children work while the parent steps on, which saves much time. */
static struct child {
	pid_t id;
	size_t offset;
} children[4];

static void child_finish(const struct child *child)
{
	int status;

	if (!child->id)
		return;
	expect(waitpid(child->id, &status, 0) == child->id);
	if (status)
		say("status %#x after a fork at offset %#zx\n", status,
		    child->offset);
	expect(!status);
}

static void fork_a_child(void)
{
	struct child *child = &children[stops_made() % ARRAY_SIZE(children)];

	child_finish(child);
	alarm(PATIENCE_SECONDS);
	*child = (struct child){ fork(), stopped_at };
	expect(child->id >= 0);
	if (!child->id) {
		inherit();
		_exit(EXIT_SUCCESS);
	}
}

static bool lose_the_thread(size_t offset)
{
	stopped_at = offset;
	bystander_do(fork_a_child);
	return true;
}

CASE(a_thread_lost_to_fork_at_any_point_of_its_life_harms_no_other,
     .settings = { "", PLAIN }, .not_emulated = NO_STEPPING)
{
	stop_throughout_life(lose_the_thread);
	for (size_t i = 0; i < ARRAY_SIZE(children); i++)
		child_finish(&children[i]);
}

/*
 * Seccomp reports any attempt to sleep or yield, up to the thread's very end.
 * Spinning would never end, which the alarm reports.
 */
static void *visit(void *unused)
{
	confine(getenv("TLSF_RESERVE") ? ALLOW_NOTHING : ALLOW_MAPPING);
	make_first_calls();
	free_sizes(0);
	take_sizes(1, ARRAY_SIZE(sizes));
	return unused;
}

/* An old thread and a new one, each of which frees the other's blocks. */
static void carry_on(void)
{
	alarm(PATIENCE_SECONDS);
	take_sizes(0, ARRAY_SIZE(sizes));
	thread_finish(
		thread_start_on(other_stacks[0], LIFE_STACK_SIZE, visit, NULL));
	free_sizes(1);
}

static bool let_others_run(size_t offset)
{
	stopped_at = offset;
	bystander_do(carry_on);
	return true;
}

CASE(a_thread_stopped_at_any_point_of_its_life_blocks_no_other,
     .settings = { "", PLAIN, RESERVE(640M) }, .not_emulated = NO_STEPPING)
{
	stop_throughout_life(let_others_run);
}
