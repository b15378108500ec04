// SPDX-License-Identifier: MIT
/* What it costs to grow a pool, and to grow it ten times as far. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../common/alloc.h"
#include "pool.h"

#define ROUNDS 5
#define FIRST_SIZE 65536
#define AREA_SIZE 4096
/* With a gap, and such that areas do not all share a few cache sets. */
#define AREA_STRIDE (AREA_SIZE + 64)
#define BLOCK_SIZE 1000

struct way {
	const char *name;
	const char *unit;
	uint32_t steps;
	/* Returns nanoseconds, or 0 if the contender cannot grow this way. */
	uint64_t (*grow)(const struct contender *contender, uint32_t steps);
};

/* The kernel's time is included: each block's header faults its page in. */
static uint64_t by_mmap(const struct contender *contender, uint32_t mebibytes)
{
	size_t blocks = ((size_t)mebibytes << 20) / BLOCK_SIZE;
	uint64_t start = clock_nanoseconds(), elapsed;
	void *pool;

	if (contender->interface != INTERFACE_LIBTLSF)
		return 0;
	pool = contender->call.create(0, 0, 0);
	for (size_t i = 0; i < blocks; i++)
		if (!pool || !contender->call.malloc(BLOCK_SIZE, pool))
			errx(EXIT_FAILURE, "%s did not grow", contender->name);
	elapsed = clock_nanoseconds() - start;
	contender->call.destroy(pool);
	return elapsed;
}

/* The areas are faulted in beforehand. Frees @order. */
static uint64_t by_areas(const struct contender *contender, uint32_t *order,
			 uint32_t count, size_t stride)
{
	size_t size = FIRST_SIZE + (count + 1) * stride;
	char *buffer = xreallocarray(NULL, size, 1);
	char *areas = buffer + FIRST_SIZE + stride;
	uint64_t start, elapsed;
	void *pool;

	explicit_bzero(buffer, size);
	pool = contender_make_pool(contender, buffer, FIRST_SIZE);
	start = clock_nanoseconds();
	for (uint32_t i = 0; i < count; i++)
		if (!pool ||
		    !contender_add_area(contender, pool,
					areas + order[i] * stride, AREA_SIZE))
			errx(EXIT_FAILURE, "%s refused an area",
			     contender->name);
	elapsed = clock_nanoseconds() - start;
	contender_drop_pool(contender);
	free(buffer);
	free(order);
	return elapsed;
}

static uint64_t by_adjoining(const struct contender *contender, uint32_t count)
{
	return by_areas(contender, count_up(count), count, AREA_SIZE);
}

static uint64_t by_scattered(const struct contender *contender, uint32_t count)
{
	uint32_t *order = count_up(count);
	uint64_t seed = 1;

	shuffle(order, count, count, &seed);
	return by_areas(contender, order, count, AREA_STRIDE);
}

static const struct way ways[] = {
	{ "mmap to", "MiB", 16, by_mmap },
	{ "adjoining,", "areas", 500, by_adjoining },
	{ "scattered,", "areas", 500, by_scattered },
};

static void measure(const struct contenders *contenders, const struct way *way)
{
	size_t columns = contenders->count;
	/* Rows of figures: the first size, ten times that, and their ratio. */
	double *figures = xcalloc(3 * columns, sizeof(*figures));
	double(*samples)[ROUNDS] = xcalloc(2 * columns, sizeof(*samples));
	const uint32_t steps[] = { way->steps, 10 * way->steps };

	for (size_t round = 0; round < ROUNDS; round++)
		for (size_t i = 0; i < 2 * columns; i++)
			samples[i][round] =
				(double)way->grow(&contenders->all[i % columns],
						  steps[i / columns]);
	for (size_t i = 0; i < 2 * columns; i++)
		figures[i] = quartiles_of(samples[i], ROUNDS).median / 1000;
	for (size_t row = 0; row < 2; row++) {
		char *label =
			xasprintf("%s %u %s", way->name, steps[row], way->unit);

		table_figures(contenders, label, figures + row * columns, 1);
		putchar('\n');
		free(label);
	}
	for (size_t i = 0; i < columns; i++)
		if (figures[i] > 0)
			figures[2 * columns + i] =
				figures[columns + i] / figures[i];
	table_figures(contenders, "  ratio", figures + 2 * columns, 1);
	putchar('\n');
	free(samples);
	free(figures);
}

void bench_growth(const struct contenders *contenders)
{
	table_heading(contenders, "growth, microseconds", "");
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		measure(contenders, &ways[i]);
}
