// SPDX-License-Identifier: MIT
/* The library built for 32 bits: replays the job that is its standard input. */
#include <sys/mman.h>

#include "job.h"

unsigned int target_align; /* See settings.h. */

static const struct libtlsf_calls own = {
	.init = init_memory_pool,
	.init_empty = tlsf_pool_init_empty,
	.add_area = add_new_area,
	.set_default = tlsf_pool_set_default,
	.set_checked = tlsf_pool_set_checked,
	.malloc = malloc_ex,
	.calloc = calloc_ex,
	.realloc = realloc_ex,
	.free = free_ex,
	.memalign = memalign_ex,
	.realloc_aligned = realloc_aligned_ex,
	.free_deferred = tlsf_pool_free_deferred,
	.reclaim = tlsf_pool_reclaim,
	.default_malloc = tlsf_malloc,
	.default_calloc = tlsf_calloc,
	.default_realloc = tlsf_realloc,
	.default_free = tlsf_free,
	.set_failure_hook = tlsf_pool_set_failure_hook,
	.stats = tlsf_pool_stats,
	.largest = tlsf_pool_largest,
};

static bool play(struct job *job, void *pool)
{
	void **slots = (void **)(job_placements(job) + job->placed);

	if (!make_pool(&own, pool, job->pool_size, job->control,
		       job->is_checked))
		return false;
	for (size_t i = 0; i < job->count; i++) {
		const struct call *call = &job_calls(job)[i];

		if (call->kind == RECORD_POOL) {
			raise_peak(&own, pool, job->pool_size,
				   &job->peak_occupied);
			make_pool(&own, pool, job->pool_size, job->control,
				  job->is_checked);
		} else if (!play_libtlsf(&own, pool, call,
					 &slots[call->slot])) {
			return false;
		}
		if (job->placed)
			job_placements(job)[i] =
				placement_of(&own, pool, slots[call->slot]);
	}
	raise_peak(&own, pool, job->pool_size, &job->peak_occupied);
	return true;
}

static struct job *map_input(size_t bytes)
{
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, 0, 0);
}

int main(void)
{
	struct job *job = map_input(sizeof(*job));
	char *pool;

	if (job != MAP_FAILED)
		job = map_input(job_bytes(job));
	if (job == MAP_FAILED)
		return 1;
	pool = (char *)job + job->pool_offset;
	pool += (-(uintptr_t)pool & (job->pool_align - 1)) + job->misalignment;
	target_align = job->block_align;
	job->served = play(job, pool);
	return 0;
}
