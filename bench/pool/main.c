// SPDX-License-Identifier: MIT
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pool.h"

static _Noreturn void usage(void)
{
	errx(2,
	     "usage: pool-bench traces|calls|scale|growth [PEER...] [-- TRACE...]");
}

int main(int argc, char **argv)
{
	struct contenders contenders;
	int end = 2;

	if (argc < 2)
		usage();
	while (end < argc && strcmp(argv[end], "--"))
		end++;
	contenders_load(&contenders, argv + 2, end - 2);
	end += end < argc;
	setlinebuf(stdout);
	if (!strcmp(argv[1], "traces"))
		bench_traces(&contenders, argv + end, argc - end);
	else if (!strcmp(argv[1], "calls"))
		bench_calls(&contenders);
	else if (!strcmp(argv[1], "scale"))
		bench_scale(&contenders);
	else if (!strcmp(argv[1], "growth"))
		bench_growth(&contenders);
	else
		usage();
	free(contenders.all);
	return EXIT_SUCCESS;
}
