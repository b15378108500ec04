// SPDX-License-Identifier: MIT
#include "timing.h"

#include <stdlib.h>

#include "../common/alloc.h"
#include "../common/median.h"
#include "sizing.h"

#define LEAST_ROUNDS 5
#define MOST_ROUNDS 301
#define SLACK 65536

struct quartiles quartiles_of(double *samples, size_t count)
{
	double median = sort_for_median(samples, count);

	return (struct quartiles){
		.low = samples[count / 4],
		.median = median,
		.high = samples[count - 1 - count / 4],
	};
}

unsigned int rounds_for(const struct script *script, uint64_t calls)
{
	uint64_t rounds = calls / (script->count + 1);

	if (rounds < LEAST_ROUNDS)
		return LEAST_ROUNDS;
	return rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
}

void trials_prepare(struct trial *trials, struct stage *stage,
		    const struct contenders *contenders)
{
	const struct script *script = stage->script;
	uint64_t roomy = 2 * script->peak_bytes + SLACK +
			 (uint64_t)script->slots * 4 * sizeof(void *);
	size_t common = 0;

	for (size_t i = 0; i < contenders->count; i++) {
		const struct contender *contender = &contenders->all[i];
		size_t size = size_serving(stage, contender, roomy);

		trials[i] = (struct trial){
			.stage = stage,
			.contender = size ? contender : NULL,
			.pool_size = size,
		};
		if (size > common)
			common = size;
	}
	for (size_t i = 0; i < contenders->count; i++)
		if (trials[i].contender && trials[i].pool_size != common &&
		    replay(stage, trials[i].contender, common))
			trials[i].pool_size = common;
}

static double time_per_call(struct trial *trial,
			    const struct contender *contender)
{
	const struct script *script = trial->stage->script;

	trial->served &= replay(trial->stage, contender, trial->pool_size);
	return (double)trial->stage->nanoseconds /
	       (double)(script->count - script->untimed);
}

/*
 * The idle replay also leaves the caches as each contender finds them. Taking
 * off its lowest quartile errs towards the net times being too high.
 */
void trials_run(struct trial *trials, size_t count, unsigned int rounds)
{
	double *gross = xcalloc(count * rounds, sizeof(*gross));
	double *idle = xcalloc(count * rounds, sizeof(*idle));

	for (size_t i = 0; i < count; i++)
		trials[i].served = trials[i].contender &&
				   replay(trials[i].stage, trials[i].contender,
					  trials[i].pool_size);
	for (size_t turn = 0; turn < count * rounds; turn++) {
		/* Each round starts with the next trial. */
		size_t round = turn / count, i = (turn + round) % count;
		struct trial *trial = &trials[i];

		if (!trial->served)
			continue;
		idle[i * rounds + round] =
			time_per_call(trial, &idle_contender);
		gross[i * rounds + round] =
			time_per_call(trial, trial->contender);
	}
	for (size_t i = 0; i < count; i++) {
		struct trial *trial = &trials[i];

		trial->loop = quartiles_of(idle + i * rounds, rounds).low;
		trial->net = quartiles_of(gross + i * rounds, rounds);
		trial->net.low -= trial->loop;
		trial->net.median -= trial->loop;
		trial->net.high -= trial->loop;
	}
	free(idle);
	free(gross);
}
