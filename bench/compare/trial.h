/* SPDX-License-Identifier: MIT */
/* One run of the user's command on one contender, in any phase. */
#ifndef COMPARE_TRIAL_H
#define COMPARE_TRIAL_H

#include "comparison.h"

/*
 * Prepares and runs the command, with the environment and extras that @run
 * already holds. Exits with a message unless it ends as it should.
 */
struct outcome trial_run(struct comparison *comparison,
			 const struct contender *contender, struct run run);

/* Exits, saying how @outcome differs from that of the very first run. */
_Noreturn void trial_fail_differently(const struct comparison *comparison,
				      const struct contender *contender,
				      const struct outcome *outcome);

#endif
