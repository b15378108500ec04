/* SPDX-License-Identifier: MIT */
/* Which file an address belongs to, found without a lock or an allocation. */
#ifndef TRACE_MAPPINGS_H
#define TRACE_MAPPINGS_H

#include "../format.h"

struct mapping {
	uintptr_t start;
	uintptr_t end;
	uint64_t offset;
	bool is_shared;
	const char *path; /* In @line. Empty if there is no file. */
	char line[TRACE_PATH_MAX + 1];
};

/* Without /proc, all addresses are one mapping. May change errno. */
void mapping_find(struct mapping *mapping, uintptr_t address);

#endif
