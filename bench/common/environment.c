// SPDX-License-Identifier: MIT
/* Builds the environment of a run without changing our own. */
#include "environment.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "alloc.h"
#include "scratch.h"

static char **find_variable(const struct list *environment, const char *setting)
{
	size_t length = strcspn(setting, "=") + 1;

	for (size_t i = 0; i < environment->count; i++)
		if (!strncmp(environment->items[i], setting, length))
			return &environment->items[i];
	return NULL;
}

struct list environment_inherit(void)
{
	struct list environment = { xcalloc(1, sizeof(char *)), 0 };

	for (char **setting = environ; *setting; setting++)
		list_add(&environment, xasprintf("%s", *setting));
	return environment;
}

void environment_put(struct list *environment, char *setting)
{
	char **old = find_variable(environment, setting);

	if (old) {
		free(*old);
		*old = setting;
	} else {
		list_add(environment, setting);
	}
}

void environment_preload(struct list *environment, const char *path)
{
	char **old = find_variable(environment, "LD_PRELOAD=");
	char *name = scratch_preload_name(path);

	environment_put(environment,
			xasprintf("LD_PRELOAD=%s%s%s", name, old ? ":" : "",
				  old ? strchr(*old, '=') + 1 : ""));
	free(name);
}
