/* SPDX-License-Identifier: MIT */
/* The processes of a first run that crashed, or that ended uncounted. */
#ifndef COMPARE_CASUALTIES_H
#define COMPARE_CASUALTIES_H

#include "comparison.h"

/* Before the run. Should it fail, the crashes in @log are printed at exit. */
void casualties_begin(const struct contender *contender, const char *log);

/*
 * Once the contender has its testimony. Exits if that has a crash which the
 * baseline's has not, and otherwise adds notes.
 */
void casualties_end(struct comparison *comparison,
		    const struct contender *contender);

#endif
