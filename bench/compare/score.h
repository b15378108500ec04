/* SPDX-License-Identifier: MIT */
/* The score: the figure that --metric takes from the output of a load. */
#ifndef COMPARE_SCORE_H
#define COMPARE_SCORE_H

#include <regex.h>
#include <stdbool.h>
#include <stdio.h>

#include "../common/text.h"
#include "figure.h"

#define SCORE_LINE_SIZE 128

struct score_pattern {
	const char *text; /* as it was typed, or NULL if there is none */
	regex_t regex;
	bool is_label; /* the figure follows the match, and is not inside it */
	char before, after; /* what it has beside its first parentheses, or 0 */
};

struct score {
	double value;
	enum dimension dimension;
	char word[FIGURE_WORD_SIZE]; /* as in struct figure */
	char line[SCORE_LINE_SIZE];  /* the start of the one that matched */
};

/* Returns NULL, or what is wrong with @text, from malloc(). */
char *score_compile(struct score_pattern *pattern, const char *text);

/*
 * Takes the figure from the last line of @output that matches. Returns NULL, or
 * why there is no figure, in words that follow "--metric".
 */
const char *score_read(struct score *score, const struct score_pattern *pattern,
		       FILE *output);

struct label score_label(enum dimension dimension, double value);

#endif
