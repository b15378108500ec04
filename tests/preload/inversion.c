// SPDX-License-Identifier: MIT
/*
 * No priority inversion: wherever one thread stops inside the allocator,
 * another goes on allocating and freeing, the stopped thread's blocks too.
 * It may not sleep, which seccomp sees, nor spin, which would never end.
 */
#include "bystander.h"
#include "confine.h"
#include "process.h"
#include "step.h"

static struct traffic traffic;

static void forbid_waiting(void)
{
	confine(getenv("TLSF_RESERVE") ? ALLOW_NOTHING : ALLOW_MAPPING);
}

static void carry_on(void)
{
	static uint64_t seed;

	traffic_run(&traffic, ++seed, 6);
}

static bool let_the_other_run(void)
{
	bystander_do(carry_on);
	return true;
}

CASE(a_thread_stopped_at_any_point_blocks_no_other,
     .settings = { "", PLAIN, RESERVE(64M), FIXED(64M) })
{
	traffic = traffic_create(40, 19);
	bystander_start();
	if (!getenv("EMULATOR"))
		bystander_do(forbid_waiting);
	stop_everywhere(&traffic, scaled(80), scaled(1), let_the_other_run);
}
