/* SPDX-License-Identifier: MIT */
/* A comparison whose samples a test fills in, with no program run. */
#ifndef TESTS_COMPARE_MADE_UP_H
#define TESTS_COMPARE_MADE_UP_H

#include <string.h>

#include "../../bench/compare/comparison.h"

#define CONTENDERS_MAX 4
#define ROUNDS_MAX 120

/* Starts afresh, with every sample at 100. */
static inline struct comparison *made_up(int count, int runs)
{
	static char names[CONTENDERS_MAX][8] = { "glibc", "tlsf", "third",
						 "fourth" };
	static double samples[CONTENDERS_MAX][METRIC_COUNT][ROUNDS_MAX];
	static struct contender contenders[CONTENDERS_MAX];
	static char *command[] = { names[0], NULL };
	static struct comparison comparison;

	comparison = (struct comparison){ .options.command = command,
					  .contenders = contenders,
					  .count = count,
					  .runs = runs };
	for (int i = 0; i < count; i++) {
		contenders[i].name = names[i];
		for (int metric = 0; metric < METRIC_COUNT; metric++) {
			contenders[i].samples[metric] = samples[i][metric];
			for (int round = 0; round < ROUNDS_MAX; round++)
				samples[i][metric][round] = 100;
		}
	}
	return &comparison;
}

static inline void made_up_server(struct comparison *comparison)
{
	static char word[] = "load";

	comparison->options.server.load = word;
	comparison->options.server.score.text = word;
}

#endif
