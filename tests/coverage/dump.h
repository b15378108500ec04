/* SPDX-License-Identifier: MIT */
/*
 * Put before every measured file. Counters are written at exit(), which a
 * report of misuse or of a bad setting never reaches.
 */
#ifndef COVERAGE_DUMP_H
#define COVERAGE_DUMP_H

#include <gcov.h>
#include <stdlib.h>
#include <unistd.h>

/* Writing allocates, which may stop the program a second time. */
static inline void dump_once(void)
{
	static int calls;

	if (!calls++)
		__gcov_dump();
}

#define abort() (dump_once(), abort())
#define _exit(status) (dump_once(), _exit(status))

#endif
