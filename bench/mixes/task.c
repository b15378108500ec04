// SPDX-License-Identifier: MIT
/* The steps that habits are made of: make, hold, take and retire a block. */
#include "task.h"

static void *allocate_zeroed(struct tally *tally, uint32_t size)
{
	struct block *block = must(calloc(1, size), size);

	tally->checksum += block->stamp + block_byte(block, size - 1);
	return block;
}

static void *allocate_aligned(uint32_t alignment, uint32_t size)
{
	void *memory;

	if (posix_memalign(&memory, alignment, size))
		return NULL;
	if ((uintptr_t)memory & (alignment - 1))
		errx(EXIT_FAILURE, "%p is not aligned to %u", memory,
		     alignment);
	return memory;
}

/* Allocates a block by the job's kind of call. */
struct block *task_make(struct task *task, uint32_t size)
{
	const struct job *job = task->job;
	struct tally *tally = task->tally;
	uint32_t stamp = random_next(&task->dice);
	struct block *block;

	switch (job->call) {
	case CALL_CALLOC:
		return block_init(tally, allocate_zeroed(tally, size), size,
				  stamp, MARK_STRIDE * job->sparseness);
	case CALL_ALIGNED:
		return block_init(tally, allocate_aligned(job->alignment, size),
				  size, stamp, MARK_STRIDE);
	case CALL_SHRUNK:
		block = block_new(tally, size * job->shrinkage, stamp);
		return block_resize(tally, block, size);
	default:
		return block_new(tally, size, stamp);
	}
}

/* Files a block so that task_take() will find it in the job's order. */
void task_hold(struct task *task, struct block *block)
{
	const struct job *job = task->job;
	struct list *list = task->lists;

	if (job->lists > 1)
		list += random_below(&task->dice, job->lists);
	if (job->order == ORDER_OLDEST)
		list_append(list, block);
	else
		list_prepend(list, block);
	task->held++;
}

/* The task must hold a block. */
struct block *task_take(struct task *task)
{
	while (!task->lists[task->cursor].last) {
		if (++task->cursor == task->job->lists)
			task->cursor = 0;
	}
	task->held--;
	return list_take(&task->lists[task->cursor]);
}

/* Makes a survivor of @block. When there are too many, the oldest go. */
void task_keep(struct task *task, struct block *block)
{
	list_append(&task->survivors, block);
	task->survivor_bytes += block->size;
	while (task->survivors.last &&
	       task->survivor_bytes > task->job->survivor_limit) {
		block = list_take(&task->survivors);
		task->survivor_bytes -= block->size;
		block_free(task->tally, block);
	}
}

/* Frees a block, unless it is one of those that survive. */
void task_retire(struct task *task, struct block *block)
{
	uint32_t survival = task->job->survival;

	if (survival && !random_below(&task->dice, survival))
		task_keep(task, block);
	else
		block_free(task->tally, block);
}

void task_fill(struct task *task, uint32_t count)
{
	while (count--)
		task_hold(task, task_make(task, task_size(task)));
}

void task_drain(struct task *task, uint32_t count)
{
	while (count--)
		task_retire(task, task_take(task));
}

void task_empty(struct task *task)
{
	task_drain(task, task->held);
}
