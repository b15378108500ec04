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

#define abort() (__gcov_dump(), abort())
#define _exit(status) (__gcov_dump(), _exit(status))

#endif
