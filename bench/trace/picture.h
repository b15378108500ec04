/* SPDX-License-Identifier: MIT */
/* A replay, reduced to what a picture of fixed size can show. */
#ifndef TRACE_PICTURE_H
#define TRACE_PICTURE_H

#include "play.h"
#include "pools.h"

#define PICTURE_COLUMNS 1000
#define PICTURE_ROWS 420

struct column {
	uint64_t live;	  /* The most during its calls. */
	uint64_t largest; /* The least. */
	bool has_refusal;
	/* After its last call, the share of each row that blocks cover. */
	float passing[PICTURE_ROWS];
	float lasting[PICTURE_ROWS]; /* Those that are live at the end. */
	float paler[PICTURE_ROWS];   /* How much, so that neighbours differ. */
};

struct picture {
	uint64_t pool_size;
	size_t calls;
	size_t width; /* A column is one call or more. */
	struct column columns[PICTURE_COLUMNS];
};

/* The result is from malloc(). */
struct picture *picture_make(const struct pool *pool,
			     const struct placement *placements,
			     uint64_t pool_size);

#endif
