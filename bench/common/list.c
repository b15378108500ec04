// SPDX-License-Identifier: MIT
/* A growing list of strings. */
#include "list.h"

#include <stdlib.h>
#include <string.h>

#include "alloc.h"

void list_add(struct list *list, char *item)
{
	list->items =
		xreallocarray(list->items, list->count + 2, sizeof(char *));
	list->items[list->count++] = item;
	list->items[list->count] = NULL;
}

bool list_contains(const struct list *list, const char *item)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], item))
			return true;
	return false;
}

void list_add_once(struct list *list, char *item)
{
	if (list_contains(list, item))
		free(item);
	else
		list_add(list, item);
}

void list_clear(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct list){ NULL, 0 };
}
