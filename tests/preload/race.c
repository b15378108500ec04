// SPDX-License-Identifier: MIT
/* Lets a rival thread in at each instruction of a call. */
#include "race.h"

#include "process.h"
#include "step.h"

static const struct race *race;
static bool is_child;

static bool let_the_rival_in(size_t offset)
{
	pid_t child;

	if (race->stride && stops_made() % race->stride)
		return true;
	say("offset %#zx\n", offset);
	child = fork();
	is_child = !child;
	if (is_child)
		thread_finish(thread_start(race->rival, NULL));
	else
		expect_success(child);
	return !is_child;
}

static void *do_nothing(void *unused)
{
	return unused;
}

void race_run(const struct race *chosen)
{
	/* libc reuses this stack, and so starts the rival without malloc. */
	thread_finish(thread_start(do_nothing, NULL));

	race = chosen;
	step_init_stops(scaled(1), let_the_rival_in);
	step(true);
	race->call();
	step(false);
	if (is_child) {
		race->judge();
		_exit(EXIT_SUCCESS);
	}
	expect_le(race->stride + 1, stops_made());
}
