/* SPDX-License-Identifier: MIT */
/* The baseline has no preload, so it is whatever the command links. */
#ifndef COMPARE_BASELINE_H
#define COMPARE_BASELINE_H

#include "comparison.h"

/*
 * Names the baseline from the testimony of its first run. Also settles what
 * "--with glibc" means: nothing new, or glibc preloaded over another allocator.
 */
void baseline_identify(struct comparison *comparison);

#endif
