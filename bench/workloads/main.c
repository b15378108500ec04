// SPDX-License-Identifier: MIT
/* Runs the workload named on the command line. */
#include <stdio.h>
#include <string.h>

#include "workload.h"

static const struct workload {
	const char *name;
	size_t (*run)(void);
	const char *summary;
} workloads[] = {
	{ "tiny", run_tiny, "short-lived blocks of 8 to 64 B" },
	{ "churn", run_churn, "8 to 256 B, replaced at random in 1 MiB" },
	{ "mixed", run_mixed, "16 B to 32 KiB, replaced at random" },
	{ "medium", run_medium, "32 KiB to 1 MiB, replaced at random" },
	{ "large", run_large, "1 to 32 MiB, replaced at random" },
	{ "huge", run_huge, "64 to 256 MiB, one at a time" },
	{ "big-heap", run_big_heap, "1 KiB to 1 MiB, in a heap of 2 GiB" },
	{ "calloc", run_calloc, "zeroed blocks of 16 B to 4 KiB" },
	{ "aligned", run_aligned, "the aligned calls, 32 B to a page" },
	{ "realloc", run_realloc, "many buffers that grow by small steps" },
	{ "realloc-big", run_realloc_big, "two arrays that grow to 32 MiB" },
	{ "tree", run_tree, "trees built and torn down" },
	{ "fragment", run_fragment, "shifting sizes that leave survivors" },
	{ "threads-2", run_threads_2, "2 threads, each with its own blocks" },
	{ "threads-64", run_threads_64, "likewise with 64" },
	{ "producer", run_producer, "one thread allocates, another frees" },
	{ "hand-on", run_hand_on, "threads hand their blocks on and exit" },
	{ "false-sharing", run_false_sharing, "2 threads write small blocks" },
	{ "thread-start", run_thread_start, "threads that do little" },
	{ "fork", run_fork, "children that work on an inherited heap" },
	{ "trivial", run_trivial, "one block" },
	{ "start-up", run_start_up, "starts `trivial` many times" },
	{ NULL, NULL, NULL },
};

int main(int argc, char **argv)
{
	const struct workload *workload;

	for (workload = workloads; argc == 2 && workload->name; workload++) {
		if (!strcmp(argv[1], workload->name)) {
			printf("%s %zu\n", workload->name, workload->run());
			return EXIT_SUCCESS;
		}
	}
	fprintf(stderr, "Usage: %s NAME\n", argv[0]);
	for (workload = workloads; workload->name; workload++)
		fprintf(stderr, "  %-14s %s\n", workload->name,
			workload->summary);
	return 2;
}
