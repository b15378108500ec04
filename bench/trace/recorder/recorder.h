/* SPDX-License-Identifier: MIT */
/*
 * recorder.so, which `tlsf-trace record` preloads. It passes each call on and
 * notes it. Nothing here allocates or changes errno.
 *
 * No lock is held across the real call. Instead a free is noted before it
 * happens and an allocation afterwards, so in the trace no two live blocks
 * share an address, however threads interleave.
 */
#ifndef TRACE_RECORDER_H
#define TRACE_RECORDER_H

#include <stddef.h>

#include "../format.h"

#define EXPORT __attribute__((visibility("default")))

void record_send(const struct record *record);
void record_misses_new(void);

/* A call that concerns no block. */
void note(enum record_kind kind, uintptr_t pool, size_t size);

/* Returns @block, which is NULL if the request failed. */
void *note_allocation(enum record_kind kind, uintptr_t pool, void *block,
		      size_t size, size_t align);

void note_free(enum record_kind kind, uintptr_t pool, void *block);

/* Lives on the caller's stack, from before a realloc until after it. */
struct resize {
	enum record_kind kind;
	uintptr_t pool;
	uintptr_t block;
	size_t size;
	size_t align;
	uintptr_t known_as; /* Set by resize_begin(). */
};

void resize_begin(struct resize *resize);

/* Returns @result. */
void *resize_end(const struct resize *resize, void *result);

static inline size_t product_or_max(size_t count, size_t size)
{
	size_t product;

	return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX :
							       product;
}

#endif
