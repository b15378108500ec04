/* SPDX-License-Identifier: MIT */
/* Makes a script's calls on a contender's pool. */
#ifndef TRACE_REPLAY_H
#define TRACE_REPLAY_H

#include "contender.h"
#include "script.h"

/* The memory for replays of one script, which contenders use in turn. */
struct stage {
	const struct script *script;
	void **slots;
	void *mapping;
	size_t mapped;
	char *buffer; /* Aligned as stage_alignment() says. */
	size_t capacity;
	uint64_t nanoseconds;	/* Taken by the last replay's timed calls. */
	uint64_t peak_occupied; /* The most not free in it; only for libtlsf. */
	/* Set by the caller, if wanted: */
	struct placement *placements; /* One for each call; only for libtlsf. */
	size_t misalignment; /* Of the buffer; less than its alignment. */
	bool is_checked;     /* Only for libtlsf. */
};

void stage_init(struct stage *stage, const struct script *script);
void stage_release(struct stage *stage);

/* Where a buffer must lie for the script to fare in it as it does here. */
size_t stage_alignment(const struct script *script);

/* Whether a fresh pool of @size bytes serves every call. */
bool replay(struct stage *stage, const struct contender *contender,
	    size_t size);

uint64_t clock_nanoseconds(void);

#endif
