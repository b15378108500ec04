/* SPDX-License-Identifier: MIT */
/*
 * Replays for a target with 32-bit words. Its headers, classes and control
 * block all differ from ours, so the calls go to the library's own source built
 * that way: the program in target/.
 */
#ifndef TRACE_TARGET_H
#define TRACE_TARGET_H

#include "replay.h"

/* Exits with a message if the player was not built. Free its @program. */
struct contender target_contender(unsigned int align);

/* replay() for such a contender. */
bool target_replay(struct stage *stage, const struct contender *contender,
		   size_t size);

#endif
