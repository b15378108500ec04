// SPDX-License-Identifier: MIT
/* Prints a recipe in words, so that a bad seed can be understood. */
#include <inttypes.h>
#include <stdio.h>

#include "habit.h"

static void print_bytes(const char *before, uint32_t bytes)
{
	if (bytes >= MIB)
		printf("%s%.1f MiB", before, (double)bytes / MIB);
	else if (bytes >= 16 * KIB)
		printf("%s%.1f KiB", before, (double)bytes / KIB);
	else
		printf("%s%u B", before, bytes);
}

static void describe_sizes(const struct job *job)
{
	static const char *const spreads[] = {
		[SHAPE_NARROW] = "evenly",
		[SHAPE_WIDE] = "as many in each doubling",
		[SHAPE_SKEWED] = "mostly small",
	};
	const struct sizes *sizes = &job->sizes;
	int i;

	print_bytes("   sizes:     ", sizes->low);
	if (sizes->shape == SHAPE_FEW) {
		for (i = 1; i < FEW_SIZES; i++)
			print_bytes(", ", sizes->few[i]);
	} else if (sizes->high > sizes->low) {
		print_bytes(" to ", sizes->high);
		printf(", %s", spreads[sizes->shape]);
	}
	if (job->drift > 0)
		printf("; drifting up to %d times that", job->drift);
	if (job->drift < 0)
		printf("; drifting down from %d times that", -job->drift);
	putchar('\n');
}

static void describe_calls(const struct job *job)
{
	static const char *const growths[] = {
		[GROWTH_DOUBLE] = "doubling",
		[GROWTH_HALF] = "growing by half",
		[GROWTH_EVEN] = "growing evenly",
	};

	printf("   calls:     ");
	if (job->call == CALL_ALIGNED)
		printf("posix_memalign to %u", job->alignment);
	else
		printf("%s", job->call == CALL_CALLOC ? "calloc" : "malloc");
	if (job->sparseness > 1)
		printf(", 1 page in %u written", job->sparseness);
	if (job->growth)
		printf(", %s in %u stages, up to %u at once",
		       growths[job->growth], job->stages, job->abreast);
	if (job->call == CALL_SHRUNK)
		printf(" of %u times the size, then realloc", job->shrinkage);
	else if (job->shrinkage)
		printf(", cut back to 1/%u", job->shrinkage);
	putchar('\n');
}

static void describe_lifetimes(const struct job *job)
{
	static const char *const orders[] = {
		[ORDER_OLDEST] = "oldest first",
		[ORDER_NEWEST] = "newest first",
		[ORDER_RANDOM] = "at random",
		[ORDER_YOUNG] = "mostly young",
	};

	if (job->habit->steady)
		printf("   lifetimes: %u replaced", job->turnover);
	else
		printf("   lifetimes: built in %u of the rounds", job->cycles);
	printf(", freed %s", orders[job->growth ? ORDER_OLDEST : job->order]);
	if (job->survival)
		printf(", 1 in %u survives", job->survival);
	putchar('\n');
}

static void describe_job(const struct job *job)
{
	printf("\n%s, rounds %u to %u, ", job->habit->name,
	       job->first_round + 1, job->first_round + job->rounds);
	if (job->threads > 1)
		printf("on each of %u threads", job->threads);
	else
		printf("on thread %u", job->first_thread + 1);
	if (job->helpers)
		printf(" and %u of its own", job->helpers);
	print_bytes("\n   volume:    ", job->volume);
	printf(" in %u block%s\n", job->count, job->count == 1 ? "" : "s");
	describe_sizes(job);
	describe_calls(job);
	describe_lifetimes(job);
}

void recipe_describe(const struct recipe *recipe)
{
	uint32_t i;

	printf("seed %" PRIu64
	       ": threads %u (%u busy), phases %u of %u rounds, slices %u%s\n",
	       recipe->seed, recipe->threads, recipe->busy, recipe->phases,
	       recipe->rounds, recipe->slices,
	       recipe->drift ? ", size drift with survivors" : "");
	for (i = 0; i < recipe->job_count; i++)
		describe_job(&recipe->jobs[i]);
}
