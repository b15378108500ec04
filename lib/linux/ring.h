/* SPDX-License-Identifier: MIT */
/* A list whose head is one of its nodes. musl has no <sys/queue.h>. */
#ifndef TLSF_LINUX_RING_H
#define TLSF_LINUX_RING_H

#include <stddef.h>

struct ring {
	struct ring *next;
	struct ring *prev;
};

static inline void ring_init(struct ring *head)
{
	*head = (struct ring){ head, head };
}

static inline void ring_append(struct ring *head, struct ring *node)
{
	*node = (struct ring){ head, head->prev };
	head->prev->next = node;
	head->prev = node;
}

static inline void ring_remove(const struct ring *node)
{
	node->prev->next = node->next;
	node->next->prev = node->prev;
}

/* What has the node after @node at @offset within it. NULL at the end. */
static inline void *ring_after(const struct ring *head, const struct ring *node,
			       size_t offset)
{
	return node->next == head ? NULL : (char *)node->next - offset;
}

#endif
