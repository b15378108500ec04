/* SPDX-License-Identifier: MIT */
/* Runs a helper from input to output. Both calls exit if they fail. */
#ifndef TRACE_FILTER_H
#define TRACE_FILTER_H

#include <stdio.h>

/* An empty file in memory, for a helper's input. */
FILE *filter_file(void);

/* Closes @input, and returns the output. @advice is for when it cannot run. */
FILE *filter_run(char *const *argv, FILE *input, const char *advice);

#endif
