// SPDX-License-Identifier: MIT
/* Tables with a column for each contender. The caller ends each row. */
#include <stdio.h>

#include "pool.h"

#define LABEL_WIDTH 25
#define LEAST_WIDTH 10

static int column_width(const struct contenders *contenders)
{
	return contenders->name_width > LEAST_WIDTH ? contenders->name_width :
						      LEAST_WIDTH;
}

void table_heading(const struct contenders *contenders, const char *label,
		   const char *note)
{
	printf("\n%-*s", LABEL_WIDTH, label);
	for (size_t i = 0; i < contenders->count; i++)
		printf(" %*s", column_width(contenders),
		       contenders->all[i].name);
	puts(note);
}

static void print_cell(int width, int decimals, double figure)
{
	if (figure > 0)
		printf(" %*.*f", width, decimals, figure);
	else
		printf(" %*s", width, "-");
}

void table_figures(const struct contenders *contenders, const char *label,
		   const double *figures, int decimals)
{
	printf("%-*s", LABEL_WIDTH, label);
	for (size_t i = 0; i < contenders->count; i++)
		print_cell(column_width(contenders), decimals, figures[i]);
}

void table_ratio(double ratio)
{
	print_cell(6, 2, ratio);
}

double lead_of(const struct contenders *contenders, const double *figures)
{
	double best = 0;

	for (size_t i = 1; i < contenders->count; i++)
		if (figures[i] > 0 && (!best || figures[i] < best))
			best = figures[i];
	return figures[0] > 0 ? best / figures[0] : 0;
}
