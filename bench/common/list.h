/* SPDX-License-Identifier: MIT */
/* A list of strings that owns its items. All zeros is the empty list. */
#ifndef COMMON_LIST_H
#define COMMON_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct list {
	char **items; /* ends in NULL, unless it is NULL itself */
	size_t count;
};

/* Both take over @item, which is from malloc(). */
void list_add(struct list *list, char *item);
void list_add_once(struct list *list, char *item);

bool list_contains(const struct list *list, const char *item);
void list_clear(struct list *list);

#endif
