// SPDX-License-Identifier: MIT
/* A treap, whose priorities are a hash of each span's start. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../../core/pool.h"
#include "../report.h"
#include "spans.h"

#define NODES_PER_MAPPING 4096

void *tlsf_map_scratch(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED) {
		tlsf_report("no memory to keep Valgrind's records in");
		abort();
	}
	return memory;
}

static void node_put(struct spans *spans, struct span *node)
{
	node->higher = spans->spare;
	spans->spare = node;
}

static struct span *node_get(struct spans *spans)
{
	size_t size = NODES_PER_MAPPING * spans->node_size;
	struct span *node = spans->spare;

	if (node) {
		spans->spare = node->higher;
		return memset(node, 0, spans->node_size);
	}
	node = tlsf_map_scratch(size);
	for (size_t at = spans->node_size; at < size; at += spans->node_size)
		node_put(spans, (struct span *)block_at(node, at));
	return node;
}

static bool outranks(const struct span *span, const struct span *other)
{
	return seal_mix(seal_mix(0, span_start(span)), 0) >
	       seal_mix(seal_mix(0, span_start(other)), 0);
}

/* The link in @from that leads towards @span. */
static struct span **link_towards(struct span *from, const struct span *span)
{
	return span_start(span) < span_start(from) ? &from->lower :
						     &from->higher;
}

void *tlsf_spans_add(struct spans *spans, uintptr_t start, size_t size)
{
	struct span *span = node_get(spans);
	struct span **link = &spans->root;
	struct span **lower = &span->lower;
	struct span **higher = &span->higher;

	span->key = ~start;
	span->size = size;
	while (*link && outranks(*link, span))
		link = link_towards(*link, span);

	/* The subtree that it replaces is parted into its two children. */
	for (struct span *at = *link; at;) {
		struct span ***side = span_start(at) < start ? &lower : &higher;

		**side = at;
		*side = link_towards(at, span);
		at = **side;
	}
	*lower = NULL;
	*higher = NULL;
	*link = span;
	return span;
}

void tlsf_spans_remove(struct spans *spans, struct span *span)
{
	struct span **link = &spans->root;
	struct span *lower = span->lower;
	struct span *higher = span->higher;

	while (*link != span)
		link = link_towards(*link, span);
	while (lower && higher) {
		struct span **side = outranks(lower, higher) ? &lower : &higher;

		*link = *side;
		link = link_towards(*side, span);
		*side = *link;
	}
	*link = lower ? lower : higher;
	node_put(spans, span);
}

void *tlsf_spans_from(const struct spans *spans, uintptr_t address)
{
	struct span *found = NULL;

	for (struct span *at = spans->root; at;) {
		if (span_start(at) >= address)
			found = at;
		at = at == found ? at->lower : at->higher;
	}
	return found;
}

void *tlsf_spans_up_to(const struct spans *spans, uintptr_t address)
{
	struct span *found = NULL;

	for (struct span *at = spans->root; at;) {
		if (span_start(at) <= address)
			found = at;
		at = at == found ? at->higher : at->lower;
	}
	return found;
}
