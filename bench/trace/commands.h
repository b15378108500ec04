/* SPDX-License-Identifier: MIT */
/* The commands of tlsf-trace. Each returns the exit status. */
#ifndef TRACE_COMMANDS_H
#define TRACE_COMMANDS_H

#include <stdbool.h>
#include <stddef.h>

struct analysis {
	const char *path;
	const char *process; /* A number or a name; NULL for all. */
	bool all;	     /* However many processes there are. */
	unsigned int runs;   /* 0: as many as suit the trace. */
	char **peers;
	size_t peer_count;
};

int command_record(const char *output, char **command);
int command_size(const struct analysis *analysis);
int command_replay(const struct analysis *analysis);

#endif
