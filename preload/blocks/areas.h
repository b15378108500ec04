/* SPDX-License-Identifier: MIT */
/*
 * Blocks in areas. A request goes to the area whose largest free block is the
 * closest fit, and to the lowest of those.
 *
 * A3  A free that finds its area busy is queued, and the area enters the
 *     backlog set. Every call on any area then does a few of those frees.
 */
#ifndef PRELOAD_AREAS_H
#define PRELOAD_AREAS_H

#include "area.h"
#include "request.h"

/*
 * A block that will go to @bin when it is freed, or NULL. If there is a @more,
 * it gets up to its count of further ones.
 */
void *area_alloc(const struct request *request, size_t bin, struct batch *more);

/*
 * Frees the first of @batch, which is in an area, and a few after it that are
 * in the same page. Returns the rest.
 */
struct batch area_free_some(struct batch batch);

void area_free(struct object *object);

/* Resizes a block in place, for @bin. False if the area is busy or too full. */
bool area_resize(void *ptr, uint64_t tag, size_t size, size_t bin);

/*
 * Does all queued frees, and gives up the empty area. For a last try.
 */
void area_collect(void);

#endif
