// SPDX-License-Identifier: MIT
/*
 * The same calls in pools of every size. Each pool first gets as many holes as
 * suit its size, but the timed blocks always fit the processor's cache.
 */
#include <stdio.h>
#include <stdlib.h>

#include "../common/alloc.h"
#include "pool.h"

#define CALLS 200000
#define ROUNDS 21

static const struct recipe recipe = { NULL, 128, 16, 4, 8, RECORD_MALLOC };

static const struct {
	const char *name;
	size_t size;
} pools[] = {
	{ "64 KiB", 1 << 16 },	      { "1 MiB", 1 << 20 },
	{ "16 MiB", 1 << 24 },	      { "256 MiB", 1 << 28 },
#if SIZE_MAX > UINT32_MAX
	{ "2 GiB", (size_t)1 << 31 }, { "16 GiB", (size_t)1 << 34 },
#endif
};

#define POOLS (sizeof(pools) / sizeof(*pools))

void bench_scale(const struct contenders *contenders)
{
	size_t columns = contenders->count;
	struct trial *trials = xcalloc(POOLS * columns, sizeof(*trials));
	double *times = xcalloc(columns, sizeof(*times));
	struct script scripts[POOLS] = { 0 };
	struct stage stages[POOLS];

	for (size_t p = 0; p < POOLS; p++) {
		script_holes(&scripts[p], pools[p].size);
		script_churn(&scripts[p], &recipe, CALLS);
		stage_init(&stages[p], &scripts[p]);
		for (size_t i = 0; i < columns; i++)
			trials[p * columns + i] = (struct trial){
				.stage = &stages[p],
				.contender = &contenders->all[i],
				.pool_size = pools[p].size,
			};
	}
	trials_run(trials, POOLS * columns, ROUNDS);

	table_heading(contenders, "pool size, ns per call", "   lead  holes");
	for (size_t p = 0; p < POOLS; p++) {
		const struct trial *row = &trials[p * columns];

		for (size_t i = 0; i < columns; i++)
			times[i] = row[i].served ? row[i].net.median : 0;
		table_figures(contenders, pools[p].name, times, 2);
		table_ratio(lead_of(contenders, times));
		printf(" %6zu\n", scripts[p].untimed / 3);
		stage_release(&stages[p]);
		free(scripts[p].calls);
	}
	free(times);
	free(trials);
}
