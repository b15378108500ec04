/* SPDX-License-Identifier: MIT */
/* The environment of one run: a list of "NAME=value" strings. */
#ifndef COMMON_ENVIRONMENT_H
#define COMMON_ENVIRONMENT_H

#include "list.h"

/* A copy of this process's own. */
struct list environment_inherit(void);

/* Takes over @setting, and drops any earlier value of its variable. */
void environment_put(struct list *environment, char *setting);

/* Puts the library at @path in front of those that are preloaded already. */
void environment_preload(struct list *environment, const char *path);

#endif
