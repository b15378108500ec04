/* SPDX-License-Identifier: MIT */
/*
 * Sets of address ranges, ordered by where they start. Nodes are mapped, since
 * malloc may be a pool's. The caller locks.
 */
#ifndef TLSF_LINUX_SPANS_H
#define TLSF_LINUX_SPANS_H

#include "../../core/compiler.h"

/* The first member of the caller's struct. */
struct span {
	struct span *lower;
	struct span *higher;
	uintptr_t key; /* Inverted, or it would keep a leaked block alive. */
	size_t size;
};

struct spans {
	size_t node_size;
	struct span *root;
	struct span *spare;
};

static inline uintptr_t span_start(const struct span *span)
{
	return ~span->key;
}

static inline uintptr_t span_end(const struct span *span)
{
	return span_start(span) + span->size;
}

/* Returns a zeroed node. No span may have this @start yet. */
void *tlsf_spans_add(struct spans *spans, uintptr_t start, size_t size);
void tlsf_spans_remove(struct spans *spans, struct span *span);

/* The first span that starts at or after @address, or NULL. */
void *tlsf_spans_from(const struct spans *spans, uintptr_t address);

/* The last span that starts at or before @address, or NULL. */
void *tlsf_spans_up_to(const struct spans *spans, uintptr_t address);

static inline void *spans_at(const struct spans *spans, uintptr_t address)
{
	struct span *span = tlsf_spans_from(spans, address);

	return span && span_start(span) == address ? span : NULL;
}

/* Maps @size bytes, or stops the program. */
void *tlsf_map_scratch(size_t size);

#endif
