/* SPDX-License-Identifier: MIT */
/* Turns return addresses into functions and source lines, with addr2line. */
#ifndef TRACE_CALLERS_H
#define TRACE_CALLERS_H

#include "report.h"

struct caller {
	uint64_t address;
	const struct module *module; /* NULL in firmware, or if not known. */
	/* A function and then its line, from the innermost inlined one out. */
	struct list frames;
	bool is_looked_up;
};

struct caller caller_of(const struct pools *pools, struct origin origin);

/* Exits with a message if the image of --elf cannot have made the capture. */
void callers_check_image(const struct report *report);

/* Fills in the frames of each. What stands in the way becomes a warning. */
void callers_look_up(struct report *report, struct caller **callers,
		     size_t count);

/* Each prints it as part of a line, or as members of an object. */
void caller_print_text(const struct caller *caller, int indent);
void caller_print_json(const struct caller *caller);

#endif
