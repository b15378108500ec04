/* SPDX-License-Identifier: MIT */
/* A task is one thread's part of a job: the blocks it holds, and its dice. */
#ifndef MIXES_TASK_H
#define MIXES_TASK_H

#include "block.h"
#include "recipe.h"

/* What different threads write is this far apart, so that it is not slow. */
#define CACHE_LINE 64

struct task {
	const struct job *job;
	struct tally *tally;
	uint64_t dice;
	uint32_t rank;	 /* a job's tasks are an array, and this is the index */
	uint32_t held;	 /* blocks in the lists */
	uint32_t cursor; /* the list that is being emptied */
	struct list *lists;
	struct list survivors;
	uint64_t survivor_bytes;
	struct helper *helpers;
} __attribute__((aligned(CACHE_LINE)));

/* Where a job has got to. */
struct moment {
	uint32_t cycle;
	bool rising;
	uint32_t slice, slices;
};

/* Share number @index of @total, when that is dealt out in @parts. */
static inline uint32_t share(uint64_t total, uint32_t index, uint32_t parts)
{
	return total * (index + 1) / parts - total * index / parts;
}

/* This slice's share of work that takes one rise or fall. */
static inline uint32_t slice_share(uint64_t total, const struct moment *now)
{
	return share(total, now->slice, now->slices);
}

/* This slice's share of work that takes all of a job but its first rise. */
static inline uint32_t steady_share(uint32_t total, const struct job *job,
				    const struct moment *now)
{
	uint32_t half = 2 * now->cycle + !now->rising;

	if (!half)
		return 0;
	return slice_share(share(total, half - 1, 2 * job->cycles - 1), now);
}

static inline uint32_t turnover_share(const struct job *job,
				      const struct moment *now)
{
	return steady_share(job->turnover, job, now);
}

static inline uint32_t task_size(struct task *task)
{
	return sizes_draw(&task->job->sizes, &task->dice);
}

struct block *task_make(struct task *task, uint32_t size);
void task_hold(struct task *task, struct block *block);
struct block *task_take(struct task *task);
void task_keep(struct task *task, struct block *block);
void task_retire(struct task *task, struct block *block);
void task_fill(struct task *task, uint32_t count);
void task_drain(struct task *task, uint32_t count);
void task_empty(struct task *task);

#endif
