/* SPDX-License-Identifier: MIT */
/* Runs a recipe on whatever malloc is loaded. */
#ifndef MIXES_PLAY_H
#define MIXES_PLAY_H

#include "recipe.h"

/* All but the RSS is the same in every run of a seed. */
struct outcome {
	/*
	 * Exact for one thread. Otherwise it is the most that any schedule
	 * could reach: each thread at its own peak between the same two
	 * meetings.
	 */
	uint64_t peak_live;
	uint64_t idle_live;
	uint64_t idle_rss_kib;
	uint64_t calls;
	uint64_t checksum;
};

/* Call it once: it leaves the threads asleep. */
struct outcome play(const struct recipe *recipe);

#endif
