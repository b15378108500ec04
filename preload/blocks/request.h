/* SPDX-License-Identifier: MIT */
/* A request for a block, on its way down the layers. */
#ifndef PRELOAD_REQUEST_H
#define PRELOAD_REQUEST_H

#include "../os/base.h"

/* A request's size and alignment together are below this. */
#define REQUEST_LIMIT (BLOCK_LIMIT - BLOCK_LIMIT / 64)

struct request {
	size_t size;
	size_t align;
	bool zeroed;  /* For calloc. */
	bool growing; /* For a block that realloc is enlarging. */
};

#endif
