/* SPDX-License-Identifier: MIT */
/* A number with its unit, as programs print them. */
#ifndef COMPARE_FIGURE_H
#define COMPARE_FIGURE_H

#include <stdbool.h>

#define FIGURE_WORD_SIZE 24

enum dimension {
	DIMENSION_NONE,
	DIMENSION_SECONDS,
	DIMENSION_BYTES
};

struct figure {
	const char *start, *end; /* without the last unit */
	double value;
	enum dimension dimension;
	/* What follows and was not applied. It may be a unit unknown to us. */
	char word[FIGURE_WORD_SIZE];
	const char *problem; /* why @value cannot be trusted, or NULL */
};

/* Returns whether a figure starts at @text, which points into @line. */
bool figure_read(struct figure *figure, const char *line, const char *text);

#endif
