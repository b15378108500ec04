/* SPDX-License-Identifier: MIT */
/* How a trace tells that a file is still the one that was recorded. */
#ifndef TRACE_MODIFIED_H
#define TRACE_MODIFIED_H

#include <stdint.h>
#include <sys/stat.h>

static inline uint64_t modified_time(const struct stat *status)
{
	return status->st_mtim.tv_sec * UINT64_C(1000000000) +
	       status->st_mtim.tv_nsec;
}

#endif
