// SPDX-License-Identifier: MIT
/* A contender that does nothing: its time is that of the replay loop. */
#include "contender.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static char any_block;

static size_t idle_init(size_t size, void *pool)
{
	return size;
}

static void *idle_malloc(size_t size, void *pool)
{
	return &any_block;
}

static void *idle_calloc(size_t count, size_t size, void *pool)
{
	return &any_block;
}

static void *idle_realloc(void *block, size_t size, void *pool)
{
	return &any_block;
}

static void idle_free(void *block, void *pool)
{
}

/* NOLINTEND(misc-unused-parameters) */

const struct contender idle_contender = {
	.name = "the replay loop",
	.interface = INTERFACE_IDLE,
	.most_pool = (size_t)-1,
	.call = { .init = idle_init,
		  .malloc = idle_malloc,
		  .calloc = idle_calloc,
		  .realloc = idle_realloc,
		  .free = idle_free },
};
