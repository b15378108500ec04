/* SPDX-License-Identifier: MIT */
/* Finding memory for a request that the thread's cache could not serve. */
#ifndef PRELOAD_REQUEST_H
#define PRELOAD_REQUEST_H

#include "base.h"

/* A request's size and alignment together are below this. */
#define REQUEST_LIMIT (BLOCK_LIMIT - BLOCK_LIMIT / 64)

struct request {
	size_t size;
	size_t align;
	size_t bin;
	size_t extra; /* Slab objects that the bin can take as well. */
	bool growing; /* For a block that realloc is enlarging. */
	struct range
		zeros; /* Result: addresses that are known to hold zeros. */
};

/* In bounded time, and not at the price of outgrowing the reserve. */
void *serve_easily(struct request *request);

/* NULL only after everything has been tried. Leaves errno to the caller. */
void *serve(struct request *request);

/* Returns to the regions all that the heaps can spare, but for busy heaps. */
void serve_collect(void);

#endif
