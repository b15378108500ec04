// SPDX-License-Identifier: MIT
/* Hands a replay to the 32-bit player, and takes back the result. */
#include "target.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "../common/locate.h"
#include "filter.h"
#include "target/job.h"

/* The pool and the script share the player's address space. */
#define MOST_POOL ((size_t)1 << 30)
#define MOST_CALLS (1 << 24)

struct contender target_contender(unsigned int align)
{
	if (!HAVE_PLAYER)
		errx(EXIT_FAILURE,
		     "this tlsf-trace cannot answer for 32-bit targets: configure it with CC32 set to a compiler for 32-bit programs that run here");
	return (struct contender){
		.name = "libtlsf",
		.interface = INTERFACE_TARGET,
		.most_pool = MOST_POOL,
		.program = locate_module("bench/trace/target", "player32"),
		.align = align,
	};
}

static struct job job_for(const struct stage *stage,
			  const struct contender *contender, size_t size)
{
	const struct script *script = stage->script;
	size_t placed = stage->placements ? script->count : 0;

	if (script->count > MOST_CALLS)
		errx(EXIT_FAILURE,
		     "a 32-bit target is replayed for up to %d calls, and this pool has %zu",
		     MOST_CALLS, script->count);
	return (struct job){
		.block_align = contender->align,
		.count = script->count,
		.placed = placed,
		.pool_offset = sizeof(struct job) +
			       script->count * sizeof(struct call) +
			       placed * sizeof(struct placement) +
			       (script->slots + 1) * sizeof(uint32_t),
		.pool_size = size,
		.pool_align = MAX(stage_alignment(script), contender->align),
		.misalignment = stage->misalignment,
		.control = script->control == conte_control(64) ?
				   conte_control(32) :
				   script->control,
		.is_checked = stage->is_checked,
	};
}

bool target_replay(struct stage *stage, const struct contender *contender,
		   size_t size)
{
	const struct job wanted = job_for(stage, contender, size);
	char *argv[] = { contender->program, NULL };
	FILE *file = filter_file();
	struct job *job = MAP_FAILED;
	bool served;

	if (!ftruncate(fileno(file), (off_t)job_bytes(&wanted)))
		job = mmap(NULL, wanted.pool_offset, PROT_READ | PROT_WRITE,
			   MAP_SHARED, fileno(file), 0);
	if (job == MAP_FAILED)
		err(EXIT_FAILURE, "cannot map a pool of %zu bytes", size);
	*job = wanted;
	memcpy(job_calls(job), stage->script->calls,
	       wanted.count * sizeof(struct call));
	fclose(filter_run(argv, file, "the kernel has to run 32-bit programs"));
	served = job->served;
	stage->peak_occupied = job->peak_occupied;
	if (stage->placements)
		memcpy(stage->placements, job_placements(job),
		       wanted.placed * sizeof(*stage->placements));
	munmap(job, wanted.pool_offset);
	return served;
}
